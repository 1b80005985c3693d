/** JSON in which an integer that a `number` cannot hold is a `bigint`. */

import { randomUUID } from "node:crypto";

// Node 20 can neither read nor write a number's own digits, so they travel in a marked string.
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
const MAY_BE_LARGE = /\d{16}|\d[eE]\+?\d+\s*(?:[,\]}]|$)/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** The integer that a JSON number such as `12.50e1` spells exactly, if it is one. */
export function exactInteger(token: string): bigint | undefined {
  const [mantissa = "", exponent = "0"] = token.toLowerCase().split("e");
  const [whole = "", fraction = ""] = mantissa.split(".");
  const digits = BigInt(whole + fraction);
  const shift = BigInt(Number(exponent) - fraction.length);
  if (shift >= 0n) return digits * 10n ** shift;
  return digits % 10n ** -shift === 0n ? digits / 10n ** -shift : undefined;
}

function markIfLarge(token: string): string {
  const rounded = Math.abs(Number(token));
  if (!(rounded > Number.MAX_SAFE_INTEGER)) return token;
  // An exponent could ask for billions of digits.
  if (rounded === Infinity && /e/i.test(token)) return token;
  const exact = exactInteger(token);
  return exact === undefined ? token : `"${MARK}${exact}"`;
}

/** Like `JSON.parse`, but integers beyond 2^53 become bigints. */
export function parseJson(text: string): unknown {
  if (!MAY_BE_LARGE.test(text)) return JSON.parse(text);
  return JSON.parse(text.replace(STRING_OR_NUMBER, markIfLarge), (_, value) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  );
}

function replacer(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return MARK + value;
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}

/** Like `JSON.stringify`, but it writes bigints, maps and sets, and `undefined` as null. */
export function stringifyJson(value: unknown): string {
  return (JSON.stringify(value, replacer) ?? "null").replace(MARKED, "$1");
}
