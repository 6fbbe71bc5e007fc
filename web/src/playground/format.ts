// How figures are spelled. Every figure itself comes from the engine.

const significant = (digits: number) =>
  new Intl.NumberFormat("en-US", { minimumSignificantDigits: digits, maximumSignificantDigits: digits });
const threeDigits = significant(3);
const whole = new Intl.NumberFormat("en-US");

export const figure = (value: number): string => threeDigits.format(value);

export const dollars = (value: number): string => `$${figure(value)}`;

export const integer = (value: number): string => whole.format(value);

export const count = (value: number, noun: string, plural = `${noun}s`): string =>
  `${integer(value)} ${value === 1 ? noun : plural}`;

/** Counts 1,024 of a unit to the next, as the engine does for prices and limits. */
export function bytes(value: number): string {
  const units = ["B", "KB", "MB", "GB", "TB"];
  let power = 0;
  while (value / 1024 ** power >= 999.5 && power < units.length - 1) power++;
  return `${power === 0 ? Math.round(value) : figure(value / 1024 ** power)} ${units[power]}`;
}

/** Returns a change such as "−42%" or "×12", or "" if it is too small to show. */
export function change(before: number, after: number): string {
  if (before <= 0) return "";
  const ratio = after / before;
  if (ratio >= 3) return `×${ratio.toFixed(ratio < 10 ? 1 : 0)}`;
  const percent = Math.round(100 * Math.abs(ratio - 1));
  return percent === 0 ? "" : `${ratio < 1 ? "−" : "+"}${percent}%`;
}

/** Whether a value is a vector, or any list of numbers too long to read. */
export function isLongNumberList(value: unknown): value is ArrayLike<number> {
  return Array.isArray(value) && value.length > 12 && typeof value[0] === "number";
}

/** Returns indented JSON in which each vector is cut to its first numbers. */
export function abridgedJSON(value: unknown): string {
  const cut = (_: string, item: unknown) =>
    isLongNumberList(item) ? `[${item[0]}, ${item[1]}, … ${count(item.length, "number")}]` : item;
  return JSON.stringify(value, cut, 2);
}

/** Splits text at an offset in UTF-8 bytes, which is how the engine counts. */
export function splitAtByte(text: string, offset: number): [string, string] {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, offset)));
  return [text.slice(0, read), text.slice(read)];
}

/** Returns the word that the text starts with, or else its first character. */
export const tokenAt = (text: string): string => /^(?:[\p{L}\p{N}_]+|.)/u.exec(text)?.[0] ?? "";
