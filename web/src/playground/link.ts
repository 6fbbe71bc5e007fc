// Share links. A link's fragment, which browsers send to no server, is "share=1." and then deflated JSON in base64url.
import { bytes } from "./format.js";
import { conform, isObject, objectIn } from "./shapes.js";
import type { Recipe, Revision } from "./state.js";

const prefix = "#share=";
const version = 1;
const damaged = "The link is damaged, or was cut short.";
export const maxLinkLength = 100_000;
export const maxInflatedBytes = 2 ** 20;

/** What a link holds. Of sample, definition and snapshot, the first that is there makes the index. */
export interface Shared {
  view: string;
  index: string;
  form: unknown;
  shared: object;
  sample?: boolean;
  /** The sample's definition as changed. */
  revision?: Revision;
  definition?: object;
  /** Of the one index, in base64url. */
  snapshot?: string;
}

export const isLink = (fragment: string): boolean => fragment.startsWith(prefix);

export async function toBase64(content: Blob): Promise<string> {
  const text = Array.from(new Uint8Array(await content.arrayBuffer()), (byte) => String.fromCharCode(byte)).join("");
  return btoa(text).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64(text: string): Blob {
  try {
    const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
    return new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
  } catch {
    throw new Error(damaged);
  }
}

export async function writeLink(shared: Shared): Promise<string> {
  const json = new Blob([JSON.stringify(shared)]);
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).blob();
  const fragment = `${prefix}${version}.${await toBase64(deflated)}`;
  if (json.size > maxInflatedBytes || fragment.length > maxLinkLength) {
    throw new Error("That is too much for a link. Export the workspace from the Data view instead.");
  }
  return fragment;
}

async function inflate(text: string): Promise<string> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > maxInflatedBytes) controller.error();
      else controller.enqueue(chunk);
    },
  });
  try {
    const inflated = fromBase64(text).stream().pipeThrough(new DecompressionStream("deflate"));
    return await new Response(inflated.pipeThrough(bounded)).text();
  } catch {
    if (size > maxInflatedBytes) throw new Error(`The link unpacks to more than ${bytes(maxInflatedBytes)}.`);
    throw new Error(damaged);
  }
}

/** Returns what a workspace is opened from. */
export async function readLink(
  fragment: string,
): Promise<{ view: string; recipes: Recipe[]; snapshot?: Blob; page: object }> {
  if (fragment.length > maxLinkLength) throw new Error("The link is longer than any that Cusp makes.");
  const [given, packed = ""] = fragment.slice(prefix.length).split(".");
  if (Number(given) > version) throw new Error(`The link has version ${given}, which needs a newer Cusp.`);
  const defaults: Shared = { view: "query", index: "", form: undefined, shared: {}, snapshot: "" };
  const link = conform(defaults, objectIn(await inflate(packed)));
  const { view, index: name, form, shared, sample, revision, definition, snapshot } = link;
  const opened = { view, page: { index: name, form, shared } };
  if (sample) {
    const applied = isObject(revision) ? [{ ...revision, title: String(revision.title) }] : [];
    return { ...opened, recipes: [{ name, sample: true, files: [], applied }] };
  }
  if (definition) {
    const file = { name: "index.json", content: new Blob([JSON.stringify(definition)]), reading: {} };
    return { ...opened, recipes: [{ name, definition: file, files: [], applied: [] }] };
  }
  if (!snapshot) throw new Error("The link holds no index.");
  return { ...opened, recipes: [], snapshot: fromBase64(snapshot) };
}
