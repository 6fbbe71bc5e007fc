// Has the engine measure its suggestions with the request on screen, whenever the user pauses.
import { byPercent, call, indexPath, problemOf } from "./engine.js";
import type { Schema } from "./schema.js";
import { type Advice, type Suggestion, state, update } from "./state.js";

/** The advisor's rules that the page asks for, each with the setting that it changes. */
export const settings: Record<string, string> = {
  "stored-false": "stored=false",
  "retrievable-false": "retrievable=false",
  "lower-dimensions": "dimensions",
};

const pauseMilliseconds = 500;
/** The first hits reach the screen before the first trials compete with them. */
const paintMilliseconds = 50;
/** Trials on an index with more storage than this are slow, so only the user repeats them. */
const smallIndexBytes = 32 * 2 ** 20;

let timer: ReturnType<typeof setTimeout> | undefined;
let running: AbortController | undefined;

function updateAdvice(change: Partial<Advice>): void {
  update({ advice: { ...state.advice, ...change } });
}

/** A rule's suggestion for other fields waits until the same rule has none for a vector. */
function vectorsFirst(suggestions: Suggestion[], { vectors }: Schema): Suggestion[] {
  const onVectors = suggestions.filter(({ field }) => vectors.some(({ path }) => path === field));
  return [...onVectors, ...suggestions.filter(({ rule }) => !onVectors.some((other) => other.rule === rule))];
}

/** Stops measuring, so that the engine is free for what the user does next. */
export function pauseAdvice(): void {
  clearTimeout(timer);
  running?.abort();
  running = undefined;
  updateAdvice({ task: undefined, stale: true });
}

export function scheduleAdvice(): void {
  const { current, advice, problem } = state;
  clearTimeout(timer);
  if (!current || problem || state.view !== "query" || !state.answer?.results || advice.task) return;
  const small = current.statistics.storageSize < smallIndexBytes;
  if (!advice.suggestions) timer = setTimeout(measureAdvice, paintMilliseconds);
  else if (advice.stale && small) timer = setTimeout(measureAdvice, pauseMilliseconds);
}

export async function measureAdvice(): Promise<void> {
  const { current, answer, advice } = state;
  if (!current || !answer?.results || state.task || state.view !== "query") return;
  pauseAdvice();
  if (current.statistics.documentCount === 0) {
    return updateAdvice({ suggestions: [], stale: false });
  }
  running = new AbortController();
  const { signal } = running;
  const task = { label: "Measuring on trial indexes", cancel: pauseAdvice };
  updateAdvice({ task, problem: undefined });
  const outcome = await call<{ suggestions: Suggestion[] }>(
    "POST",
    `/cusp${indexPath(current.recipe.name)}/advise`,
    { workload: [answer.request], rules: Object.keys(settings), dimensions: advice.dimensions },
    { signal, onProgress: byPercent((percent) => signal.aborted || updateAdvice({ task: { ...task, percent } })) },
  ).then(
    ({ body }) => ({ suggestions: vectorsFirst(body.suggestions, current.schema), stale: false }),
    (error) => ({ problem: problemOf(error) }),
  );
  if (!signal.aborted) updateAdvice({ ...outcome, task: undefined });
}

export function tryDimensions(dimensions: number | undefined): void {
  updateAdvice({ dimensions });
  void measureAdvice();
}
