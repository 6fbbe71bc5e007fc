// The frames that cross to and from cusp.wasm. The Go package wasm/abi is the definition.

export const Kind = {
  start: 1,
  request: 2,
  scenario: 3,
  resume: 4,
  cancel: 5,
  reply: 6,
  response: 16,
  progress: 17,
  call: 18,
} as const;

/** A flag of a request: a path without an api-version gets the newest. */
export const addVersion = 1;

/** Another: no one reads its progress or may cancel it. */
export const unwatched = 2;

export const headerSize = 24;

export type NumberArray = Float32Array | Float64Array;

export interface Frame {
  kind: number;
  id: number;
  number: number;
  text: string;
  body: string | Uint8Array;
  arrays?: NumberArray[];
  /** Nobody else has the body's buffer, so it may be moved to another thread. It is for the host, and does not cross. */
  movable?: boolean;
  /** Asks for the response's body as bytes even if it is text. It is for the host, and does not cross. */
  raw?: boolean;
}

/** Returns a request's text: lines of the method, the path, and each header's name and value. */
export function requestText(method: string, path: string, headers?: Iterable<[string, string]>): string {
  if (method !== last.method || `${path}` !== last.path)
    last = { method, path: `${path}`, text: line(method.toUpperCase()) + line(path) };
  let { text } = last;
  if (headers) for (const [name, value] of headers) text += line(name.toLowerCase()) + line(value);
  return text;
}

/** Most requests go where the last one did, and the same string need not be encoded again. */
let last = { method: "", path: "", text: "\n\n" };

function line(value: string): string {
  const text = `${value}`;
  return `${text.includes("\n") ? text.replaceAll("\n", " ") : text}\n`;
}

/** What a response's text says. It is shared, and must not be changed. */
export interface Head {
  readonly headers: Readonly<Record<string, string>>;
  readonly content: "json" | "text" | "bytes";
}

/** Most responses repeat a few heads, which are quicker to find than to parse. */
const heads = new Map<string, Head>();

/** Reads lines of each header's name and value. */
export function headersOf(text: string): Record<string, string> {
  const lines = text.split("\n");
  const headers: Record<string, string> = {};
  for (let i = 0; i + 1 < lines.length; i += 2) headers[lines[i] as string] = lines[i + 1] as string;
  return headers;
}

export function parseHead(text: string): Head {
  const known = heads.get(text);
  if (known) return known;
  const headers = headersOf(text);
  const type = headers["content-type"]?.split(";")[0] ?? "";
  const head: Head = {
    headers,
    content: type === "application/json" ? "json" : /^text|json/.test(type) ? "text" : "bytes",
  };
  if (heads.size >= 100) heads.clear();
  heads.set(text, head);
  return head;
}
