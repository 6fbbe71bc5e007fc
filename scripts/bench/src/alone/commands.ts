// The cusp binary: its commands, and its server under load.
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { indexPath } from "../azure.js";
import { grade, sampleTime } from "../measure.js";
import type { GoBench, Setup } from "../protocol.js";
import { withFields } from "../suite.js";
import type { Tab } from "../tab.js";
import { type Bench, type Chore, csv } from "./chore.js";

const binary = "../../bin/cusp";
const clients = 8;

const cli: Chore = async ({ stage, dataset, rounds, record }) => {
  const file = `${stage.folder}/bench.csv`;
  writeFileSync(file, csv(dataset));
  const all = ["--docs", file, "--sample", "0", "--json"];
  const commands: [title: string, args: string[], due: string][] = [
    ["`cusp version`", ["version"], "."],
    ["`cusp estimate` on a CSV file", ["estimate", ...all], String(dataset.size)],
    ["`cusp advise` on a CSV file", ["advise", ...all], '"suggestions"'],
  ];
  for (const [title, args, due] of commands) {
    for (const _ of rounds()) {
      const started = performance.now();
      const { stdout } = await promisify(execFile)(binary, args, { maxBuffer: 1 << 28 });
      record({ title, value: performance.now() - started, right: stdout.includes(due) });
    }
  }
};

type Server = NonNullable<Setup["server"]>;

/** Lends a server on a free port of loopback, and stops it as Ctrl+C would. */
async function withServer(storage: string[], use: (server: Server) => Promise<void>): Promise<void> {
  const key = randomUUID();
  const child = spawn(binary, ["serve", "--addr", "127.0.0.1:0", "--key", key, ...storage], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "close");
  try {
    for await (const line of createInterface(child.stdout)) {
      const url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
      if (url) return await use({ url, key });
    }
    throw new Error("cusp serve did not start.");
  } finally {
    child.kill();
    await ended;
  }
}

/** Lends a client in Go that has uploaded the documents, and gives it the time that took. */
async function withUploaded(
  { stage, dataset }: Bench,
  server: Server,
  use: (tab: Tab<GoBench>, setup: Setup, uploading: number) => Promise<void>,
): Promise<void> {
  const setup = withFields({ library: "cusp", host: "http", server }, { text: "plain" });
  stage.serve(dataset, setup);
  const tab = stage.openGo("native");
  try {
    await tab.call("start", setup);
    await tab.call("load");
    await tab.call(
      "pose",
      dataset.trials("content").map(({ query }) => query),
    );
    await use(tab, setup, await tab.call("build"));
  } finally {
    await tab.close();
  }
}

async function holdsAll({ dataset }: Bench, { url, key }: Server): Promise<boolean> {
  const response = await fetch(`${url}${indexPath}/docs/$count?api-version=2026-04-01`, {
    headers: { "api-key": key },
  });
  return Number(await response.text()) === dataset.size;
}

const onDisk = ({ stage }: Bench) => ["--data", mkdtempSync(`${stage.folder}/data-`)];

const http: Chore = async (bench) => {
  const { dataset, rounds, record } = bench;
  for (const [place, storage] of Object.entries({ memory: ["--memory"], disk: onDisk(bench) })) {
    await withServer(storage, (server) =>
      withUploaded(bench, server, async (tab, setup, uploading) => {
        record({ title: `HTTP, ${place}: upload all`, value: uploading, right: await holdsAll(bench, server) });
        for (const write of [false, true]) {
          const title = `HTTP, ${place}: ${write ? "single uploads" : "searches"}`;
          for (const _ of rounds()) {
            const { perSecond, p99, answers } = await tab.call("crowd", { clients, time: 5 * sampleTime, write });
            const right = write
              ? await holdsAll(bench, server)
              : grade(dataset, setup, dataset.trials("content"), answers);
            record({ title, value: perSecond, unit: "perSecond", right });
            record({ title: `${title}, p99`, value: p99, right });
          }
        }
      }),
    );
  }
};

const restart: Chore = async (bench) => {
  const storage = onDisk(bench);
  await withServer(storage, (server) => withUploaded(bench, server, async () => undefined));
  for (const _ of bench.rounds()) {
    const started = performance.now();
    await withServer(storage, async (server) => {
      const right = await holdsAll(bench, server);
      bench.record({
        title: "`cusp serve` on a data folder, to its first answer",
        value: performance.now() - started,
        right,
      });
    });
  }
};

export const commandChores = { cli, restart, http };
