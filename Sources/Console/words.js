// Puts times, amounts and addresses into words.

import { h } from "./dom.js";

/** @type {[number, string][]} */
const SPANS = [[86400, "day"], [3600, "hour"], [60, "minute"]];

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * A moment in the reader's own time zone. Browsers put in narrow spaces, which `h` would show as escapes.
 * @param {string | number} time
 * @param {Intl.DateTimeFormatOptions} parts
 */
export const clock = (time, parts) =>
  new Date(time).toLocaleString("en-GB", { hourCycle: "h23", ...parts }).replace(/\s/g, " ");

/**
 * Such as "in 3 hours" or "5 minutes ago".
 * @param {string} time
 */
export function relative(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  // Below two of a unit, the next smaller one says more.
  const [size, unit] = SPANS.find(([size]) => Math.abs(seconds) >= 2 * size) ?? SPANS[2];
  const count = Math.round(Math.abs(seconds) / size);
  const words = count === 0 ? "just now" : seconds > 0 ? `in ${counted(count, unit)}` : `${counted(count, unit)} ago`;
  return h("time", { datetime: time, title: clock(time, { dateStyle: "full", timeStyle: "long" }) }, words);
}

/**
 * Puts commas into the whole part of an amount such as `25000000 units`. No digit is dropped.
 * @param {string} amount
 */
export const grouped = (amount) => amount.replace(/^\d{5,}/, (digits) => BigInt(digits).toLocaleString("en"));

/**
 * An amount in the smallest unit of the intent's own coin, in whole coins.
 * @param {string | number} amount
 * @param {Intent} intent
 */
export function coins(amount, intent) {
  const [decimals, coin] = intent.kind.startsWith("bitcoin") ? [8, "btc"] : [18, intent.coin ?? "ether"];
  const digits = String(amount).padStart(decimals + 1, "0");
  const fraction = digits.slice(-decimals).replace(/0+$/, "");
  return grouped(`${digits.slice(0, -decimals)}${fraction && "."}${fraction} ${coin}`);
}

/**
 * A whole address or hash, in groups of four that are easy to compare. It is copied without the gaps.
 * @param {string} text
 */
export function address(text) {
  // A Bitcoin script that has no address is described in words.
  if (!/^\w+$/.test(text)) return h("span.address", {}, text);
  return h("span.address", {}, text.match(/^0x|.{1,4}/g)?.map((group) => h("span", {}, group)));
}

/**
 * A sentence of the service, with each Ethereum address in it grouped.
 * @param {string} text
 */
export const sentence = (text) =>
  h("bdi", {}, text.split(/\b(0x[0-9a-fA-F]{40})\b/).map((part, index) => (index % 2 ? address(part) : part)));

/**
 * The two ends of an address or hash, for lists. Nobody is asked to approve by it.
 * @param {string} text
 */
export const shortened = (text) => h("code", {}, text.length > 20 ? `${text.slice(0, 8)}…${text.slice(-6)}` : text);

/**
 * What an intent does, in a few words.
 * @param {Intent} intent
 * @returns {Child}
 */
export function gist(intent) {
  const [first, ...others] = [intent.to ?? []].flat();
  const to = first && [" to ", shortened(first), others.length > 0 && " and others"];
  const amount = intent.amount ?? 0;
  switch (intent.kind) {
    case "ethereum.transfer":
    case "bitcoin.spend":
      return [coins(amount, intent), to];
    case "ethereum.token":
      return [grouped(`${amount} units of `), shortened(intent.token ?? ""), to];
    case "ethereum.call":
      return ["A call", to, String(amount) !== "0" && ` with ${coins(amount, intent)}`];
    case "ethereum.typedData":
      if (intent.safeNonce) return ["The Safe ", shortened(first), ` makes ${counted(intent.callCount ?? 1, "call")}`];
      return intent.calls ? gist(intent.calls[0]) : ["Typed data", first && [" for ", shortened(first)]];
    case "ethereum.authorization":
      return ["A delegation", to];
    case "ethereum.deploy":
      return "A new contract";
    case "ethereum.message":
    case "bitcoin.message":
      return "A message";
    default:
      return intent.kind;
  }
}
