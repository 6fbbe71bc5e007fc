// Brings the server's recording into the tab, or into a file.
import { buildOrRestore, sendFile } from "../../build.js";
import { download } from "../../download.js";
import type { Job } from "../../engine.js";
import { runTask, show } from "../../indexes.js";
import { type Recipe, state } from "../../state.js";
import { keepWorkload } from "../../workload.js";
import { ask } from "./server.js";

const name = "traffic.jsonl";

export const recipeInTab = (index: string): Recipe | undefined => state.recipes.find(({ name }) => name === index);

const fetchFile = async (path: string, { signal }: Job) => (await ask(path, { signal })).blob();

export function save(): Promise<void> {
  const work = async (job: Job) => download(name, await fetchFile("traffic", job));
  return runTask("Saving the recording", work, true, false);
}

/** Makes an index's traffic the workload, and puts that index on screen: the server's, or the tab's own of that name. */
export function measureWith(index: string, copy: boolean, then: () => void): Promise<void> {
  const query = new URLSearchParams({ index });
  const work = async (job: Job) => {
    const content = await fetchFile(`traffic?${query}`, job);
    const report = await sendFile({ name, content, reading: {} }, { inspect: "true" }, job);
    let recipe = recipeInTab(index);
    if (copy || !recipe) {
      const earlier = recipe;
      recipe = { name: index, snapshot: await fetchFile(`snapshot?${query}`, job), files: [], applied: [] };
      await buildOrRestore(recipe, earlier, job);
    }
    if (recipe !== state.current?.recipe) await show(recipe);
    keepWorkload(report);
    then();
  };
  return runTask("Fetching the recording", work, true, copy);
}
