// Where contenders run, and the folder from which they read the current documents.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { openBrowser } from "./browser.js";
import { joined } from "./data.js";
import type { Dataset } from "./dataset.js";
import { openProgram } from "./program.js";
import type { Fields, GoBench, Setup } from "./protocol.js";
import type { Tab } from "./tab.js";
import { goProgram, python } from "./tools.js";

export class Stage {
  readonly folder = mkdtempSync(`${tmpdir()}/cusp-bench-`);
  #browser?: ReturnType<typeof openBrowser>;

  /** With cpu, times are CPU time and not the clock's. */
  constructor(
    readonly site: string,
    readonly cpu: boolean,
  ) {
    process.on("exit", () => rmSync(this.folder, { recursive: true }));
  }

  get browser() {
    this.#browser ??= openBrowser(this.site, this.folder);
    return this.#browser;
  }

  serve(dataset: Dataset, fields: Fields): void {
    writeFileSync(`${this.folder}/docs.json`, JSON.stringify(dataset.docs(fields)));
    if (fields.dimensions) writeFileSync(`${this.folder}/vectors.f32`, joined(dataset.vectors));
  }

  async open({ host, library }: Setup): Promise<Tab> {
    if (host === "chromium") return (await this.browser).open();
    if (library === "tantivy" || library === "hnswlib") return openProgram(python(), ["peers.py", this.folder]);
    return this.openGo(library === "bleve" ? "bleve" : "native");
  }

  openGo(name: "native" | "bleve"): Tab<GoBench> {
    return openProgram(goProgram(name), [this.folder, `${this.site}/cusp.wasm`]);
  }

  /** Returns the milliseconds that work reports, or those of the tab's CPU time. */
  async timed(tab: Tab, work: () => Promise<number>): Promise<number> {
    if (!this.cpu) return work();
    const before = await tab.cpuTime();
    await work();
    return (await tab.cpuTime()) - before;
  }

  async close(): Promise<void> {
    await (await this.#browser)?.close();
  }
}
