// A request as text: a request line, any headers, and a body. The form and the editor both send their text from here.
import type { Problem } from "./engine.js";
import { vectorMark } from "./form.js";
import { splitAtByte } from "./format.js";
import { objectIn } from "./shapes.js";

/** The version that the form asks for. */
const apiVersion = "2026-10-01";

export interface RestRequest {
  method: string;
  /** Percent-encoded, with its query string. */
  path: string;
  headers: Record<string, string>;
  body: string;
}

const quotedMark = JSON.stringify(vectorMark);
/**
 * A mark is a member's whole value. The same words inside a string have their quotes escaped.
 * It looks back only from a mark, since looking back from each space of a long run would freeze the page.
 */
const marks = /"\{\{vector\}\}"(?<="vector"\s*:\s*"\{\{vector\}\}")/;
const head = /^\s*([A-Za-z]+)[ \t]+(\S.*)((?:\r?\n[\w-]+:.*)*)/;
const members = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:\s*)?("[^"\\]*(?:\\.[^"\\]*)*")?/gs;

/** Returns indented JSON with each array of plain values on one line. */
export function layOut(value: unknown): string {
  // No string holds a raw line break, so these are never inside one.
  const flat = /\[\n((?:.*[^[{\n]\n)+?) *\]/g;
  return JSON.stringify(value, null, 2).replace(flat, (whole, items: string) =>
    /^ *[[{]/m.test(items) ? whole : `[${items.trim().replace(/\n */g, " ")}]`,
  );
}

export const versioned = (path: string): string =>
  path.includes("api-version=") ? path : `${path}${path.includes("?") ? "&" : "?"}api-version=${apiVersion}`;

export const textOf = (method: string, path: string, body: unknown): string =>
  `${method} ${versioned(path)}${body === undefined ? "" : `\n\n${layOut(body)}`}`;

/** Reads a request. The host and any key are dropped, so that one pasted from a real service runs in the tab. */
export function parseRequest(text: string): RestRequest | undefined {
  const match = head.exec(text);
  if (!match) return undefined;
  const [whole, method = "", line = "", lines = ""] = match;
  const target = line.trimEnd().replace(/ HTTP\/[\d.]+$/, "");
  const path = target.replace(/^(https?:\/\/[^/]*|\{\{\w+\}\})/, "");
  if (!path.startsWith("/")) return undefined;
  const { pathname, search } = new URL(`http://localhost${path}`);
  const headers = [...lines.matchAll(/^([\w-]+):(.*)/gm)]
    .map(([, name = "", value = ""]) => [name.toLowerCase(), value.trim()] as const)
    .filter(([name]) => !["api-key", "authorization", "host", "content-type", "content-length"].includes(name));
  return {
    method: method.toUpperCase(),
    path: pathname + search,
    headers: Object.fromEntries(headers),
    body: text.slice(whole.length).trimStart(),
  };
}

export const needsVector = (body: string): boolean => marks.test(body);

export const withVector = (body: string, numbers: string): string => body.split(marks).join(numbers);

/** Returns the name of the index that a request is about, in either of Azure's spellings. */
export function indexOf({ path }: Pick<RestRequest, "path">): string | undefined {
  return /^(?:\/cusp)?\/indexes(?:\/|\(')([\w-]+)/.exec(path)?.[1];
}

export const isSearch = ({ method, path }: Pick<RestRequest, "method" | "path">): boolean =>
  method === "POST" && /^\/indexes[^?]*\/docs\/search(\.post\.search)?(\?|$)/.test(path);

/** Whether a request changes nothing, and so may be sent as it is typed. */
export function isRead({ method, path }: RestRequest): boolean {
  const reads = /^[^?]*\/(docs\/(search\.post\.)?(search|suggest|autocomplete)|(search\.)?analyze|cusp\/explain)(\?|$)/;
  return method === "GET" || (method === "POST" && reads.test(path));
}

/** Returns the place in a body of a byte of that body as it was sent, with numbers for its marks. */
function beforeVector(body: string, numbers: string, offset: number): number {
  let sent = splitAtByte(withVector(body, numbers), offset)[0].length;
  let at = 0;
  for (const part of body.split(marks)) {
    if (sent < part.length + numbers.length) return at + Math.min(sent, part.length);
    sent -= part.length + numbers.length;
    at += part.length + quotedMark.length;
  }
  return body.length;
}

/** Returns the place in a JSON string's spelling, from its opening quote, of a byte of its value. */
function inString(literal: string, offset: number): number {
  const units = splitAtByte(JSON.parse(literal), offset)[0].length;
  const spellings = literal.slice(1, 1 + 6 * units).match(/\\u.{4}|\\.|[^\\]/gs) ?? [];
  return 1 + spellings.slice(0, units).join("").length;
}

/** Returns where in a request's text the engine's place lies. numbers is what its marks were sent as. */
export function locate(
  text: string,
  { parameter, offset }: NonNullable<Problem["place"]>,
  numbers = "",
): number | undefined {
  const body = parseRequest(text)?.body ?? "";
  const start = text.length - body.length;
  if (parameter === "body") {
    const at = beforeVector(body, numbers, offset);
    // In sound JSON, the engine names the end of the token before the faulty one.
    const gap = objectIn(body) ? (/^[\s,:]*"?/.exec(body.slice(at))?.[0] ?? "") : "";
    return start + at + gap.length;
  }
  if (!objectIn(body)) return undefined;
  for (const member of body.matchAll(members)) {
    const [, name = "", colon, value] = member;
    if (!colon || name.toLowerCase() !== JSON.stringify(parameter).toLowerCase()) continue;
    return start + member.index + (value ? name.length + colon.length + inString(value, offset) : 1);
  }
  return undefined;
}
