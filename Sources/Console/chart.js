// The chart of what was signed and refused, hour by hour.

import { h } from "./dom.js";
import { clock } from "./words.js";

const HOUR = 3600 * 1000;

/** @param {Hour[]} activity The hours that had any, oldest first. */
export function activityChart(activity) {
  const known = new Map(activity.map((hour) => [Date.parse(hour.start), hour]));
  const newest = Math.max(Math.floor(Date.now() / HOUR) * HOUR, ...known.keys());
  const hours = Array.from({ length: 24 }, (_, index) => {
    const start = newest - (23 - index) * HOUR;
    const { signed = 0, refused = 0 } = known.get(start) ?? {};
    return { label: clock(start, { timeStyle: "short" }), signed, refused };
  });
  const top = ceiling(Math.max(...hours.map(({ signed, refused }) => signed + refused)));

  const total = (/** @type {"signed" | "refused"} */ outcome) =>
    h(`a.total.${outcome}`, { href: `#/journal?outcome=${outcome}&since=24h` },
      h("strong", {}, hours.reduce((sum, hour) => sum + hour[outcome], 0).toLocaleString("en")),
      h("span", {}, outcome));
  const bar = (/** @type {string} */ outcome, /** @type {number} */ count) =>
    count > 0 && h(`div.${outcome}`, { style: `height: ${(100 * count) / top}%` });

  return [
    h("div.totals", {}, total("signed"), total("refused")),
    h("div.chart", {},
      h("div.scale", { "aria-hidden": "true" }, [top, top / 2, 0].map((count) =>
        h("span", {}, count.toLocaleString("en", /** @type {object} */ ({ notation: "compact" }))))),
      h("div.hours", { role: "list" }, hours.map(({ label, signed, refused }, index) => {
        const words = `${label}: ${signed} signed, ${refused} refused`;
        return h("div.hour", { role: "listitem", title: words, "aria-label": words },
          bar("refused", refused), bar("signed", signed), index % 6 === 3 && h("span", {}, label));
      }))),
  ];
}

/**
 * A round number for the top of the scale, whose half is whole.
 * @param {number} most
 */
function ceiling(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return power * ([2, 4, 6, 8].find((step) => step * power >= most) ?? 10);
}
