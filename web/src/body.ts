// Turns what a caller gives as a body into what crosses to the engine, and back.
import type { Head, NumberArray } from "./abi.js";

/** From this length on, an array of numbers is quicker to copy than to print and parse. */
const longArray = 16;

/** The member of a body, in a batch or a search, whose arrays the engine takes as bytes. */
const carriers = ["value", "vectorQueries"];

/** More nesting than the engine takes. */
const maxDepth = 100;

export interface Payload {
  body: string | Uint8Array;
  arrays?: NumberArray[];
}

/** Returns text and bytes as they are, and anything else as JSON with its vectors set apart. */
export function encodeBody(body: unknown): Payload {
  if (body === undefined || body === null) return { body: "" };
  if (typeof body === "string") return { body };
  if (body instanceof ArrayBuffer) return { body: new Uint8Array(body) };
  if (ArrayBuffer.isView(body)) return { body: new Uint8Array(body.buffer, body.byteOffset, body.byteLength) };
  const arrays: NumberArray[] = [];
  return { body: JSON.stringify(lift(body, arrays, 0, false)), arrays };
}

/**
 * Returns value with its long arrays of numbers moved to arrays where they may be (inside a carrier),
 * and other typed arrays made plain. It copies only what it changes. A replacer would do the same,
 * but makes JSON.stringify several times slower.
 */
function lift(value: unknown, arrays: NumberArray[], depth: number, inCarrier: boolean): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (depth > maxDepth) throw new TypeError(`The body is circular, or nested more than ${maxDepth} deep.`);
  const typed = ArrayBuffer.isView(value);
  if (typed || Array.isArray(value)) {
    const list = value as unknown[];
    const numbers = inCarrier && list.length >= longArray && finiteNumbers(list);
    if (numbers) return { "@cusp.array": arrays.push(numbers) - 1 };
    let copy = typed ? Array.from(list) : undefined;
    for (let i = 0; i < list.length; i++) {
      const item = lift(list[i], arrays, depth + 1, inCarrier);
      if (typeof item !== "object" || item === list[i]) continue;
      copy ??= list.slice();
      copy[i] = item;
    }
    return copy ?? value;
  }
  const object = value as Record<string, unknown>;
  if (typeof object.toJSON === "function") return value;
  let copy: Record<string, unknown> | undefined;
  for (const name of Object.keys(object)) {
    const member = object[name];
    if (typeof member !== "object") continue;
    const lifted = lift(member, arrays, depth + 1, inCarrier || (depth === 0 && carriers.includes(name)));
    if (lifted === member) continue;
    copy ??= { ...object };
    copy[name] = lifted;
  }
  return copy ?? value;
}

/** Allocating a typed array takes longer than filling it, so short ones are cut from this. */
let slab = new Float64Array(0);
let slabUsed = 0;
const slabLength = 8192;

/** Returns a list as floats, unless it holds anything but finite numbers. */
function finiteNumbers(list: unknown[]): NumberArray | undefined {
  if (list instanceof Float32Array || list instanceof Float64Array) return allFinite(list) ? list : undefined;
  if (typeof list[0] !== "number") return undefined;
  const { length } = list;
  if (slabUsed + length > slab.length) [slab, slabUsed] = [new Float64Array(Math.max(slabLength, length)), 0];
  const numbers = slab.subarray(slabUsed, slabUsed + length);
  slabUsed += length;
  if (length > slabLength) slab = new Float64Array(0);
  for (let i = 0; i < length; i++) {
    const item = list[i];
    if (typeof item !== "number" || item - item !== 0) return undefined;
    numbers[i] = item;
  }
  return numbers;
}

function allFinite(numbers: NumberArray): boolean {
  for (let i = 0; i < numbers.length; i++) if (!Number.isFinite(numbers[i])) return false;
  return true;
}

/** Parses JSON and the bare number of $count. Other text and bytes stay as they are, and no body is null. */
export function decodeBody(body: string | Uint8Array, content: Head["content"]): unknown {
  if (body.length === 0) return null;
  if (typeof body !== "string") return body;
  if (content === "json") return JSON.parse(body);
  return /^\d+$/.test(body) ? Number(body) : body;
}
