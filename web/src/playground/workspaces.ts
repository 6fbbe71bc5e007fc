// Opens a workspace: at the start, from storage, a file or a link, and again after the engine has stopped.
import { build } from "./build.js";
import { download } from "./download.js";
import { call, type Job, prepareEngine, problemOf, startEngine } from "./engine.js";
import { formFrom } from "./form.js";
import { recipesInEngine, runTask, sampleRecipe, show } from "./indexes.js";
import { isLink, readLink } from "./link.js";
import { fetchSamples } from "./sample.js";
import { kept, markEngineChanged, pageOf, pageVersion, snapshotOf, startSaving, stopSaving } from "./saving.js";
import { conform } from "./shapes.js";
import { type Contents, type Cover, claim, contentsOf, covers, letGo, remembered, unlessFatal } from "./shelf.js";
import { notify, type State, state, subscribe, update } from "./state.js";

const blankPage = { version: pageVersion, index: "", form: undefined as unknown, saved: {}, shared: {}, samples: [""] };

interface Source extends Contents {
  /** Without it, the snapshot's own is used. */
  page?: object;
  /** The editor's text, which only the browser's own storage may supply. */
  raw?: string;
}

const newWorkspace = { fromLink: false };

/** Fills a new engine, and puts it on screen. It returns the names of the snapshot's resources. */
async function enter(source: Source, workspace: State["workspace"], job: Job): Promise<string[]> {
  await stopSaving();
  await Promise.all([startEngine(), fetchSamples()]);
  let restored: { resources: string[]; page?: object } = { resources: [] };
  const { snapshot, images = false, outdated } = source;
  if (snapshot) restored = (await call<typeof restored>("PUT", `/cusp/snapshot?images=${images}`, snapshot, job)).body;
  for (const recipe of source.recipes) if (!snapshot || outdated?.includes(recipe.name)) await build(recipe, job);
  const { version, index, form, saved, shared, samples } = conform(blankPage, source.page ?? restored.page);
  if (version > pageVersion) throw new Error(`It was saved by a newer Cusp, in version ${version}. Use that one.`);

  const recipes = await recipesInEngine(source.recipes, samples, job);
  update({ recipes, saved, shared, memory: {}, loose: undefined, reports: [], answer: undefined });
  await prepareEngine();
  const recipe = recipes.find(({ name }) => name === index);
  await show(recipe ?? recipes[0], recipe && form ? formFrom(form) : undefined);
  update({ workspace, raw: source.raw });
  if (!workspace.id) letGo();
  startSaving({ recipes: state.recipes, snapshot, images, outdated });
  return restored.resources;
}

type Opening = (job: Job) => Promise<unknown>;

/** Stops saving, and returns a way back to the work on screen as it last was whole, if there is any. */
async function wayBack(): Promise<Opening | undefined> {
  await stopSaving();
  const { raw, workspace, current } = state;
  const source = { ...kept, page: pageOf(state), raw };
  if (!current) return undefined;
  return async (job) => {
    letGo();
    const own = workspace.id && (await claim(workspace.id));
    return enter(source, own ? workspace : { ...workspace, id: undefined }, job);
  };
}

const enterSample: Opening = (job) => enter({ recipes: [sampleRecipe("trips")] }, newWorkspace, job);

/** Opens other work. If that fails, the work that was there comes back, or else the fallback. */
function replaceWork(label: string, open: Opening, fallback = enterSample): Promise<void> {
  const work = async (job: Job) => {
    const back = (await wayBack()) ?? fallback;
    try {
      await open(job);
    } catch (error) {
      await back({ onProgress: job.onProgress });
      // The engine is running again, so the error must not say that it has stopped.
      throw new Error(problemOf(error).message);
    }
  };
  return runTask(label, work, Boolean(state.current), false);
}

async function enterSaved({ id, page, fromLink }: Cover, job: Job): Promise<void> {
  const own = await claim(id);
  const contents = await contentsOf(id);
  if (!contents) throw new Error("The workspace has been deleted.");
  const open = () =>
    enter({ ...contents, page, raw: (page as Source).raw }, { id: own ? id : undefined, fromLink }, job);
  await (own ? unlessFatal(id, open) : open());
  if (!own) notify({ tone: "info", title: "This work is open in another tab, so changes here are saved as a copy." });
}

/** Opens what this tab had before a reload, or else the user's latest work, or else the sample. */
async function enterLatest(job: Job, ownOnly = false): Promise<unknown> {
  // A browser that stores nothing still runs the page. The first attempt to save says so.
  const all = (await covers().catch(() => [])).filter(({ fromLink }) => !ownOnly || !fromLink);
  const cover = all.find(({ id }) => id === remembered()) ?? all.find(({ fromLink }) => !fromLink);
  return cover ? enterSaved(cover, job) : enterSample(job);
}

export function openSaved(cover: Cover): Promise<void> {
  return replaceWork("Opening the workspace", (job) => enterSaved(cover, job));
}

export function openBlank(): Promise<void> {
  return replaceWork("Starting afresh", (job) => enterSample(job).then(markEngineChanged));
}

export function openWorkspaceFile(file: File): Promise<void> {
  return replaceWork(`Opening ${file.name}`, async (job) => {
    await enter({ recipes: [], snapshot: new Blob([await file.arrayBuffer()]) }, newWorkspace, job);
    markEngineChanged();
    notify({ tone: "info", title: `Opened ${file.name} as a new workspace. Your earlier work is listed under Data.` });
  });
}

export function openLink(fragment: string): Promise<void> {
  const open = async (job: Job) => {
    const link = await readLink(fragment);
    const resources = await enter(link, { fromLink: true }, job);
    if (resources.some((name) => !name.startsWith("indexes/"))) throw new Error("A link may hold only an index.");
    update({ view: link.view });
    const run = () => {
      history.replaceState(null, "", `#${state.view}`);
      void replaceWork("Opening your work", (job) => enterLatest(job, true));
    };
    const title = "You are looking at a shared link. Your own work is untouched.";
    notify({ tone: "info", title, actions: [{ label: "Back to my work", run }] });
  };
  return replaceWork("Opening the link", open, enterLatest);
}

export function start(): Promise<void> {
  // These take longest, so they begin before storage is read. Whoever waits for them reports their errors.
  for (const early of [startEngine(), fetchSamples()]) early.catch(() => undefined);
  return isLink(location.hash) ? openLink(location.hash) : replaceWork("Opening the playground", enterLatest);
}

export function exportWorkspace(): Promise<void> {
  const work = async (job: Job) => download("workspace.cusp", await snapshotOf({}, pageOf(state), job));
  return runTask("Exporting the workspace", work, true, false);
}

/** Replaces an engine that has stopped. */
export function restart(): Promise<void> {
  const { problem, advice } = state;
  const work = async (job: Job) => {
    await ((await wayBack()) ?? enterLatest)(job);
    const lines = [(problem ?? advice.problem)?.message.replace(/^.*?gone: | Call createService.*/gs, "") ?? ""];
    notify({ tone: "warning", title: "The engine stopped, perhaps for lack of memory. Your work is restored.", lines });
  };
  return runTask("Restarting the engine", work, false, false);
}

/** A request that stops the engine would do so again at once, so a second restart soon after waits for the user. */
const calmMilliseconds = 10_000;
let restartedAt = -calmMilliseconds;

subscribe(() => {
  const stopped = state.problem?.stopped || state.advice.problem?.stopped;
  if (!stopped || state.task || performance.now() - restartedAt < calmMilliseconds) return;
  restartedAt = Number.POSITIVE_INFINITY;
  void restart().then(() => {
    if (!state.problem?.stopped) restartedAt = performance.now();
  });
});
