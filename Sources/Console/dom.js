// Builds and updates the page. All text goes in through `h`, so none is ever markup, and none can hide a character.

/** Controls, line breaks, marks that turn text around, and whatever else shows as nothing or as a plain space. */
const INVISIBLE = /((?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

/** @type {Record<string, string>} */
const ESCAPES = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

const SVG_TAGS = ["svg", "path"];

/** The events that an element may handle. They are set as properties, so that `update` can replace them. */
const HANDLERS = /** @type {const} */ (["onclick", "onsubmit"]);

/**
 * Makes an element. An attribute that is false or undefined is left out.
 * @param {string} selector A tag with any classes, such as `p.note`.
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} attributes
 * @param {Child[]} children
 */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const space = SVG_TAGS.includes(tag) ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml";
  const element = /** @type {HTMLElement} */ (document.createElementNS(space, tag));
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === undefined) continue;
    if (typeof value === "function") Object.assign(element, { [name]: value });
    // The content security policy forbids the style attribute, and allows this.
    else if (name === "style") element.style.cssText = String(value);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const node of nodes(children)) element.append(node);
  return element;
}

/**
 * @param {Child} child
 * @returns {Node[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (typeof child !== "string") return child ? [child] : [];
  // Splitting by a pattern that has a group puts what it matched at the odd places.
  return child.split(INVISIBLE).flatMap((part, index) => {
    if (index % 2 === 0) return part ? [/** @type {Node} */ (new Text(part))] : [];
    const escape = ESCAPES[part] ?? `\\u{${part.codePointAt(0)?.toString(16)}}`;
    return [h("mark.escape", { title: "An invisible character" }, escape)];
  });
}

/**
 * Text that someone else chose. Letters that run from right to left in it cannot reorder the words around it.
 * @param {string} text
 */
export const quoted = (text) => h("bdi", {}, text);

/**
 * Makes an element's children equal to `content`. Nodes are kept where they can be, and with them the focus, the
 * selection, what was typed, and what was opened.
 * @param {Element} parent
 * @param {Child} content
 */
export function update(parent, content) {
  const [present, wanted] = [[...parent.childNodes], nodes(content)];
  for (const node of present.slice(wanted.length)) node.remove();
  wanted.forEach((fresh, index) => {
    const old = present[index];
    if (!old) parent.append(fresh);
    else if (old instanceof Element && fresh instanceof Element && isSamePart(old, fresh)) updateElement(old, fresh);
    else if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
  });
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
const isSamePart = (old, fresh) => old.tagName === fresh.tagName && old.id === fresh.id;

/**
 * @param {any} old
 * @param {any} fresh
 */
function updateElement(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) old[name] = fresh[name];
  update(old, [...fresh.childNodes]);
}
