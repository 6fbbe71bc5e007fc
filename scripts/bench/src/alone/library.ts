// What users do with cusp.js besides searching.
import { pathToFileURL } from "node:url";
import { answerOf, Client, definition, indexPath, searchBody } from "../azure.js";
import { dimensions, pick } from "../data.js";
import { sampleTime, warmUp } from "../measure.js";
import { top } from "../protocol.js";
import { mean } from "../report.js";
import { wordsOf } from "../text.js";
import { type Bench, type Chore, csv } from "./chore.js";

const catalog = definition({ text: "catalog" });

/** Returns what work gave, and the milliseconds that it took. */
async function timed<T>({ stage }: Bench, work: () => Promise<T>): Promise<[T, number]> {
  const now = () => (stage.cpu ? (process.cpuUsage().user + process.cpuUsage().system) / 1000 : performance.now());
  const started = now();
  return [await work(), now() - started];
}

/**
 * Lends a new service that holds an index and its documents, if any are given. It has a worker, as by default: on
 * this thread, each growth of its memory would make Node collect the benchmark's own large heap.
 */
async function withService(bench: Bench, use: (client: Client) => Promise<void>, index?: object, docs: object[] = []) {
  const client = await Client.open(pathToFileURL(`${bench.stage.site}/cusp.js`).href, true);
  try {
    if (index) await client.send("PUT", indexPath, index);
    await client.write(docs);
    await use(client);
  } finally {
    client.service.close();
  }
}

const withCatalog = (bench: Bench, use: (client: Client) => Promise<void>, index: object = catalog) =>
  withService(bench, use, index, bench.dataset.entries);

const count = (client: Client) => client.send<number>("GET", `${indexPath}/docs/$count`);

/** Records the mean time of a request, after a warm-up. Only the requests are timed, and the last answers are graded. */
async function repeat<Item, Reply>(
  bench: Bench,
  title: string,
  items: Item[],
  ask: (item: Item) => Promise<Reply>,
  grade: (item: Item, reply: Reply) => number | boolean,
): Promise<void> {
  const replies: Reply[] = [];
  async function passes(): Promise<number> {
    let asked = 0;
    for (const until = performance.now() + sampleTime; performance.now() < until; asked += items.length) {
      for (const [i, item] of items.entries()) replies[i] = await ask(item);
    }
    return asked;
  }
  async function sample(): Promise<number> {
    const [asked, time] = await timed(bench, passes);
    return time / asked;
  }
  await warmUp(await sample(), sample);
  for (const _ of bench.rounds()) {
    const value = await sample();
    bench.record({ title, value, right: mean(items.map((item, i) => Number(grade(item, pick(replies, i))))) });
  }
}

const reopen: Chore = (bench) =>
  withCatalog(bench, async (client) => {
    const body = searchBody(pick(bench.dataset.trials("content"), 0).query);
    const before = JSON.stringify(await client.search(body));
    for (const _ of bench.rounds()) {
      const [file, saving] = await timed(bench, () => client.send<Uint8Array>("POST", "/cusp/snapshot", {}));
      await withService(bench, async (fresh) => {
        const [after, opening] = await timed(bench, async () => {
          await fresh.send("PUT", "/cusp/snapshot", file);
          return fresh.search(body);
        });
        const right = JSON.stringify(after) === before && (await count(fresh)) === bench.dataset.size;
        bench.record({ title: "Save a workspace", value: saving, right });
        bench.record({ title: "Reopen it and search", value: opening, right });
      });
    }
  });

const update: Chore = async (bench) => {
  const { entries, size } = bench.dataset;
  const mark = "zzupdated";
  const merges = entries.map(({ id, body }) => ({ "@search.action": "merge", id, body: `${body} ${mark}` }));
  const deletes = entries.map(({ id }) => ({ "@search.action": "delete", id }));
  for (const _ of bench.rounds()) {
    await withCatalog(bench, async (client) => {
      const marked = async () => {
        const reply = await client.send<Record<string, number>>("POST", `${indexPath}/docs/search`, {
          search: mark,
          count: true,
        });
        return reply["@odata.count"];
      };
      const [, merging] = await timed(bench, () => client.write(merges));
      bench.record({ title: "Update every document", value: merging, right: (await marked()) === size });
      const [, deleting] = await timed(bench, () => client.write(deletes));
      bench.record({ title: "Delete every document", value: deleting, right: (await marked()) === 0 });
    });
  }
};

/** Whatever is built on first use must catch up after each write, which batches would hide. */
const churn: Chore = (bench) =>
  withCatalog(bench, (client) => {
    let serial = 0;
    async function change({ id }: { id: string }) {
      const word = `zz${serial++}q`;
      await client.write([{ "@search.action": "merge", id, title: word }]);
      return client.search({ search: `${word}*`, filter: "amount ge 0", facets: ["category"], orderby: "amount desc" });
    }
    const title = "Update one, then find it by prefix with a filter, facets and sorting";
    return repeat(
      bench,
      title,
      bench.dataset.entries.slice(0, 50),
      change,
      ({ id }, reply) => answerOf(reply).ids.join() === id,
    );
  });

const importing: Chore = async (bench) => {
  const file = new TextEncoder().encode(csv(bench.dataset));
  for (const _ of bench.rounds()) {
    await withService(bench, async (client) => {
      const [, value] = await timed(bench, () => client.send("POST", "/cusp/files?name=bench.csv", file));
      bench.record({
        title: "Import CSV, inferring the index",
        value,
        right: (await count(client)) === bench.dataset.size,
      });
    });
  }
};

const highlight: Chore = (bench) =>
  withCatalog(bench, (client) =>
    repeat(
      bench,
      "Keyword top 10 with highlights",
      bench.dataset.trials("content").map(({ query }) => searchBody(query) as { search: string }),
      (body) => client.search({ ...body, highlight: "title,body" }),
      ({ search }, { value }) => {
        const tags = search.split(" ").map((word) => `<em>${word}</em>`);
        const marked = value.map((hit) => JSON.stringify(hit["@search.highlights"] ?? {}).toLowerCase());
        return value.length > 0 && marked.every((text) => tags.some((tag) => text.includes(tag)));
      },
    ),
  );

const suggest: Chore = (bench) => {
  const suggesters = [{ name: "words", searchMode: "analyzingInfixMatching", sourceFields: ["title", "body"] }];
  const starts = bench.dataset.trials("prefix").map(({ query }) => ("text" in query ? query.text : ""));
  async function use(client: Client) {
    const ask = (route: string) => (search: string) =>
      client.send<{ value: Record<string, string>[] }>("POST", `${indexPath}/docs/${route}`, {
        search,
        suggesterName: "words",
        top,
      });
    const completes =
      (member: string) =>
      (start: string, { value }: { value: Record<string, string>[] }) =>
        value.length > 0 && value.every((hit) => wordsOf(hit[member] ?? "").some((word) => word.startsWith(start)));
    await repeat(bench, "Suggest", starts, ask("suggest"), completes("@search.text"));
    await repeat(bench, "Autocomplete", starts, ask("autocomplete"), completes("text"));
  }
  return withCatalog(bench, use, { ...catalog, suggesters });
};

/** The advisor is meant for a sample. Past this size, its trials of vectors take minutes. */
const mostAdvisedVectors = 10_000;

const advisor: Chore = async (bench) => {
  const { dataset } = bench;
  async function advise(client: Client, title: string, asked: "content" | "vector", rules?: string[]) {
    const workload = dataset
      .trials(asked)
      .slice(0, 20)
      .map(({ query }) => ({ method: "POST", path: `${indexPath}/docs/search`, body: searchBody(query), perDay: 100 }));
    for (const _ of bench.rounds()) {
      const [{ suggestions }, value] = await timed(bench, () =>
        client.send<{ suggestions: { rule: string }[] }>("POST", `/cusp${indexPath}/advise`, { workload, rules }),
      );
      // No request of the workload sorts, or selects a vector.
      const due = asked === "vector" ? "stored-false" : "unused-sortable";
      bench.record({ title, value, right: suggestions.some(({ rule }) => rule === due) });
    }
  }
  await withCatalog(bench, (client) => advise(client, "Advisor on text, every rule", "content"));
  if (dataset.size > mostAdvisedVectors) return;
  const { vectors } = dataset;
  const docs = dataset.entries.map((entry, i) => ({ ...entry, vector: pick(vectors, i) }));
  async function use(client: Client) {
    await advise(client, "Advisor with vectors, first suggestions", "vector", ["quick"]);
    await advise(client, "Advisor with vectors, every rule", "vector");
  }
  const graph = { m: 4, efConstruction: 400 };
  await withService(bench, use, definition({ text: "catalog", dimensions, graph, efSearch: 500 }), docs);
};

const planner: Chore = (bench) =>
  withService(bench, async (client) => {
    const indexers = Math.ceil(bench.dataset.size / 100);
    const skills = [{ type: "Split" }, { type: "AzureOpenAIEmbedding" }];
    const group = { name: "tenant", indexers, documents: 4000, changesPerDay: 60, chunks: 2.5, skills };
    const fleet = { groups: [{ ...group, schedule: { interval: "PT30M" }, freshness: "PT4H" }] };
    for (const _ of bench.rounds()) {
      const [report, value] = await timed(bench, () =>
        client.send<{ indexers: { runs: number }[] }>("POST", "/cusp/plan", fleet),
      );
      bench.record({
        title: "Planner, an indexer for each 100",
        value,
        right: report.indexers.filter(({ runs }) => runs > 0).length === indexers,
      });
    }
  });

export const libraryChores = { reopen, update, churn, csv: importing, highlight, suggest, advisor, planner };
