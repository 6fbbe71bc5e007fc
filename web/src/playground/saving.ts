// Saves the work after each change.
import { call, type Job, problemOf, Refusal } from "./engine.js";
import { type Contents, claim, remember, write } from "./shelf.js";
import { notify, type State, state, subscribe, update } from "./state.js";

/** The version of the page's state in browsers' storage, in workspace files and in links. */
export const pageVersion = 1;

/** The engine as it last was whole. After a trap it is restored from here, whether or not the browser stores anything. */
export let kept: Contents = { recipes: [] };
let stored: Contents | undefined;
let seen: State | undefined;
let engineChanged = false;
let contentsInFlight = false;
let pageChanged = false;
let saving: Promise<void> | undefined;
let warned = false;

/** Returns the page's own state. The editor's text is not in it, since that may hold a key. */
export function pageOf({ current, form, saved, shared, recipes }: State): object {
  const samples = recipes.filter(({ sample }) => sample).map(({ name }) => name);
  return { version: pageVersion, index: current?.recipe.name, form, saved, shared, samples };
}

export async function snapshotOf(query: Record<string, string>, page?: object, job?: Job): Promise<Blob> {
  const path = `/cusp/snapshot?${new URLSearchParams(query)}`;
  return blobOf((await call<Uint8Array<ArrayBuffer>>(page ? "POST" : "GET", path, page, job)).body);
}

/** A Blob copies its bytes at once, so a large one is made in pieces, with time to draw between them. */
async function blobOf(bytes: Uint8Array<ArrayBuffer>): Promise<Blob> {
  const pieceSize = 4 << 20;
  const pieces: Blob[] = [];
  for (let at = 0; at < bytes.length; at += pieceSize) {
    // A hidden page draws nothing, and its timers are slowed.
    if (at > 0 && !document.hidden) await new Promise((resolve) => setTimeout(resolve));
    pieces.push(new Blob([bytes.subarray(at, at + pieceSize)]));
  }
  return new Blob(pieces);
}

/** Images let a reload skip indexing, and are left out if memory is too short for them. */
async function ownSnapshot(): Promise<Blob> {
  try {
    return await snapshotOf({ secrets: "true", images: "true" });
  } catch (error) {
    if (error instanceof Refusal) return snapshotOf({ secrets: "true" });
    throw error;
  }
}

async function saveOnce(): Promise<void> {
  pageChanged = false;
  if (engineChanged && !state.task) {
    engineChanged = false;
    contentsInFlight = true;
    const { recipes } = state;
    try {
      kept = { recipes, snapshot: await ownSnapshot(), images: true };
    } catch (error) {
      // The snapshot itself may be what memory ran out on. The recipes can still build every index.
      const changed = recipes.filter((recipe) => !kept.recipes.includes(recipe)).map(({ name }) => name);
      kept = { ...kept, recipes, outdated: [...(kept.outdated ?? []), ...changed] };
      throw error;
    }
  }
  const { workspace, raw } = state;
  const [page, contents] = [{ ...pageOf(state), raw }, kept];
  let { id } = workspace;
  if (!id) {
    id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    await claim(id);
    update({ workspace: { ...workspace, id } });
  }
  remember(id);
  const cover = { id, savedAt: Date.now(), indexes: contents.recipes.map(({ name }) => name), page };
  await write({ ...cover, fromLink: workspace.fromLink }, contents === stored ? undefined : contents);
  stored = contents;
}

async function saveAll(): Promise<void> {
  update({ saving: true });
  while (pageChanged || (engineChanged && !state.task)) {
    await saveOnce().catch((error) => {
      const problem = problemOf(error);
      if (problem.stopped) return update({ problem });
      const lines = [problem.message, "To keep it, export the workspace from the Data view."];
      if (!warned) notify({ tone: "warning", title: "The browser could not save your work.", lines });
      warned = true;
    });
  }
  saving = undefined;
  contentsInFlight = false;
  update({ saving: false });
}

function save(): void {
  saving ??= Promise.resolve().then(saveAll);
}

/** Says that the engine's contents changed. They are saved once no task is running. */
export function markEngineChanged(): void {
  engineChanged = true;
}

/** Finishes saving, and saves no more until startSaving. */
export async function stopSaving(): Promise<void> {
  seen = undefined;
  await saving;
}

/** Takes the state as it is now for saved. Nothing is written until it changes, so a mere visit leaves nothing behind. */
export function startSaving(contents: Contents): void {
  kept = contents;
  stored = state.workspace.id ? contents : undefined;
  if (state.workspace.id) remember(state.workspace.id);
  engineChanged = false;
  seen = state;
}

subscribe(() => {
  if (!seen) return;
  const before = seen;
  seen = state;
  pageChanged ||= (["form", "raw", "saved", "shared"] as const).some((part) => before[part] !== state[part]);
  if (pageChanged || (engineChanged && !state.task)) save();
});

addEventListener("beforeunload", (event) => {
  if (engineChanged || (saving && contentsInFlight)) event.preventDefault();
});
