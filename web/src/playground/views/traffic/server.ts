// The page's link to the cusp serve that it came from. Nothing here runs until the user attaches.
import { problemOf, Refusal } from "../../engine.js";
import { objectIn } from "../../shapes.js";
import { update } from "../../state.js";
import type { Estimate } from "../cost/types.js";

export interface Total {
  requests: number;
  computeUnits: number;
}

/** The answer of /cusp/traffic/summary. */
export interface Summary extends Total {
  from?: string;
  to?: string;
  indexes: string[];
  operations: (Total & { index?: string; operation: string })[];
  notes: string[];
}

/** A record of the operation log. */
export interface Logged {
  sequence: number;
  time: string;
  resultSignature: number;
  computeUnits: number;
  properties: { Description: string; Query: string };
}

interface Link {
  /** Present while the page is attached. */
  summary?: Summary;
  /** The latest requests, the newest first. */
  log: Logged[];
  /** The index that the user picked. */
  picked?: string;
  /** An index's month, as it was at so many requests and at a reading of the page's clock. */
  bill?: { index: string; requests: number; at: number; estimate?: Estimate; problem?: string };
  attaching?: boolean;
  /** Why the page is not attached or, if it is, why its figures are old. */
  problem?: string;
}

/** It outlasts a change of workspace, so it is not a slice. */
export let link: Link = { log: [] };

/** It is in no state, so nothing that saves or shares the state can reach it. */
let key = "";

/** Ends the requests of the present attachment. */
let attachment = new AbortController();

const pollMilliseconds = 1000;
const billMilliseconds = 5000;
const patienceMilliseconds = 15_000;
const logLength = 50;

function learn(change: Partial<Link>): void {
  link = { ...link, ...change };
  update({});
}

function send(path: string, init: RequestInit = {}): Promise<Response> {
  const signal = AbortSignal.any([attachment.signal, init.signal ?? AbortSignal.timeout(patienceMilliseconds)]);
  return fetch(path, { ...init, signal, cache: "no-store", redirect: "error" }).catch(() => {
    throw new Error("The server does not answer.");
  });
}

/** Calls one of Cusp's own routes, which the server neither charges for nor records. */
export async function ask(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await send(`cusp/${path}`, { ...init, headers: { "api-key": key } });
  if (response.ok) return response;
  const { error } = (objectIn(await response.text()) ?? {}) as { error?: { message?: unknown } };
  throw new Refusal(String(error?.message ?? `The server answered ${response.status}.`), response.status);
}

const read = async <T>(path: string): Promise<T> => (await ask(path)).json();

const noServer = "This page does not come from cusp serve. Run that, and open the address that it prints.";

/** Asks without the key, so that a host of static files never gets it. */
async function findServer(): Promise<void> {
  const response = await send("healthz");
  if (!response.ok || (await response.text()).trim() !== "ok") throw new Error(noServer);
}

/** The index whose month is shown: the one picked, or else the costliest. */
export const shownIndex = ({ summary, picked }: Link): string | undefined =>
  summary?.indexes.find((name) => name === picked) ?? summary?.indexes[0];

async function refreshBill(signal: AbortSignal): Promise<void> {
  const { bill, summary } = link;
  const index = shownIndex(link);
  if (!summary || !index) return;
  const { requests } = summary;
  if (bill?.index === index && (bill.requests === requests || performance.now() - bill.at < billMilliseconds)) return;
  const outcome = await read<Estimate>(`traffic/bill?${new URLSearchParams({ index })}`).then(
    (estimate) => ({ estimate }),
    (error) => {
      if (error instanceof Refusal) return { problem: error.message };
      throw error;
    },
  );
  if (!signal.aborted) learn({ bill: { index, requests, at: performance.now(), ...outcome } });
}

/** Returns what a refusal means that no later try can cure. */
function verdict(error: unknown): string | undefined {
  if (!(error instanceof Refusal) || error.status >= 500) return undefined;
  if (error.status === 404) return noServer;
  return error.status === 409 ? error.message : `Attaching needs the admin key. ${error.message}`;
}

async function refresh(): Promise<void> {
  const { signal } = attachment;
  try {
    if (!link.summary || link.problem) await findServer();
    const summary = await read<Summary>("traffic/summary");
    const { records } = await read<{ records: Logged[] }>(`log?top=${logLength}`);
    // The log also has what was cleared from the recording.
    const from = Date.parse(summary.from ?? "");
    const log = records.filter(({ time }) => Date.parse(time) >= from).reverse();
    if (signal.aborted) return;
    learn({ summary, log, attaching: false, problem: undefined, bill: summary.requests > 0 ? link.bill : undefined });
    await refreshBill(signal);
  } catch (error) {
    if (signal.aborted) return;
    const final = verdict(error);
    if (final || !link.summary) detach(final ?? problemOf(error).message);
    else learn({ problem: problemOf(error).message });
  }
}

export function attach(given: string): void {
  detach();
  if (!/^[ -~]+$/.test(given.trim())) {
    learn({ problem: "That is not a key. Copy the one that cusp serve printed." });
    return;
  }
  key = given.trim();
  learn({ attaching: true });
  void refresh();
}

export function detach(problem?: string): void {
  attachment.abort();
  attachment = new AbortController();
  key = "";
  link = { log: [] };
  learn({ problem });
}

/** Keeps the figures fresh while the tab is visible, until the returned function is called. */
export function follow(): () => void {
  let following = true;
  const next = async () => {
    if (!following) return;
    if (link.summary && !document.hidden) await refresh();
    setTimeout(next, pollMilliseconds);
  };
  setTimeout(next, pollMilliseconds);
  return () => {
    following = false;
  };
}

export function pick(index: string): void {
  learn({ picked: index });
}

export async function clear(): Promise<void> {
  await ask("traffic", { method: "DELETE" });
  await refresh();
}
