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

/** Returns text and bytes as they are, and anything else as JSON with its vectors set apart, which last until the next call. */
export function encodeBody(body: unknown): Payload {
  if (body === undefined || body === null) return { body: "" };
  if (typeof body === "string") return { body };
  if (body instanceof ArrayBuffer) return { body: new Uint8Array(body) };
  if (ArrayBuffer.isView(body)) return { body: new Uint8Array(body.buffer, body.byteOffset, body.byteLength) };
  // A getter or toJSON could make a request of its own, so the slab is ours alone meanwhile.
  const vectors = spareVectors ?? new Vectors();
  spareVectors = undefined;
  const text = JSON.stringify(lift(body, vectors, 0, false));
  spareVectors = vectors;
  return { body: text, arrays: vectors.take() };
}

/**
 * Returns value with its long arrays of numbers moved to vectors where they may be (inside a carrier),
 * and other typed arrays made plain. It copies only what it changes. A replacer would do the same,
 * but makes JSON.stringify several times slower.
 */
function lift(value: unknown, vectors: Vectors, depth: number, inCarrier: boolean): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (depth > maxDepth) throw new TypeError(`The body is circular, or nested more than ${maxDepth} deep.`);
  const typed = ArrayBuffer.isView(value);
  if (typed || Array.isArray(value)) {
    const list = value as unknown[];
    if (inCarrier && list.length >= longArray && vectors.add(list)) return { "@cusp.array": vectors.count - 1 };
    let copy = typed ? Array.from(list) : undefined;
    for (let i = 0; i < list.length; i++) {
      const item = lift(list[i], vectors, depth + 1, inCarrier);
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
    const lifted = lift(member, vectors, depth + 1, inCarrier || (depth === 0 && carriers.includes(name)));
    if (lifted === member) continue;
    copy ??= { ...object };
    copy[name] = lifted;
  }
  return copy ?? value;
}

const slabLength = 8192;

/** The arrays of one body. Allocating a typed array takes longer than filling it, so they are cut from a slab. */
class Vectors {
  #arrays: NumberArray[] = [];
  #slab = new Float64Array(0);
  #used = 0;

  get count(): number {
    return this.#arrays.length;
  }

  /** Adds a list, unless it holds anything but finite numbers. */
  add(list: unknown[]): boolean {
    if (list instanceof Float32Array || list instanceof Float64Array)
      return allFinite(list) && this.#arrays.push(list) > 0;
    if (typeof list[0] !== "number") return false;
    const numbers = this.#cut(list.length);
    for (let i = 0; i < numbers.length; i++) {
      const item = list[i];
      if (typeof item !== "number" || item - item !== 0) return false;
      numbers[i] = item;
    }
    this.#arrays.push(numbers);
    return true;
  }

  /** Returns the arrays, and starts again. */
  take(): NumberArray[] | undefined {
    const arrays = this.#arrays;
    this.#used = 0;
    if (arrays.length === 0) return undefined;
    this.#arrays = [];
    return arrays;
  }

  #cut(length: number): Float64Array {
    if (length > slabLength) return new Float64Array(length);
    if (this.#used + length > this.#slab.length) [this.#slab, this.#used] = [new Float64Array(slabLength), 0];
    this.#used += length;
    return this.#slab.subarray(this.#used - length, this.#used);
  }
}

let spareVectors: Vectors | undefined;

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
