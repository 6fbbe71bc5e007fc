// A browser, and a server on loopback that gives its pages the libraries and the current documents.
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname } from "node:path";
import type { CDPSession } from "playwright-core";
import { launchBrowser } from "../../../web/test/chromium.js";
import type { Tab } from "./tab.js";

/** Isolation gives pages a finer clock. */
const isolation = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

const shell = '<!doctype html><script type="module" src="page.js"></script>';

async function threadTime(session: CDPSession): Promise<number> {
  await session.send("Performance.enable");
  const { metrics } = await session.send("Performance.getMetrics");
  return 1000 * (metrics.find(({ name }) => name === "ThreadTime")?.value ?? Number.NaN);
}

async function heldBytes(session: CDPSession): Promise<number> {
  await session.send("HeapProfiler.collectGarbage");
  const heap = await session.send("Runtime.getHeapUsage");
  // Chromium's figures leave WebAssembly memories out, so those are found by their prototype.
  const { result: prototype } = await session.send("Runtime.evaluate", { expression: "WebAssembly.Memory.prototype" });
  const { objects } = await session.send("Runtime.queryObjects", { prototypeObjectId: prototype.objectId ?? "" });
  const { result: wasm } = await session.send("Runtime.callFunctionOn", {
    objectId: objects.objectId,
    functionDeclaration: "function () { return this.reduce((sum, memory) => sum + memory.buffer.byteLength, 0) }",
  });
  return heap.usedSize + heap.backingStorageSize + wasm.value;
}

export async function openBrowser(site: string, data: string) {
  const folders: Record<string, string> = {
    "cusp.js": site,
    "cusp.wasm": site,
    "docs.json": data,
    "vectors.f32": data,
  };
  const server = createServer(async (request, response) => {
    const name = basename(request.url ?? "");
    const file = `${folders[name] ?? "node_modules/.cache/bench/page"}/${name}`;
    const body = name === "index.html" ? shell : await readFile(file).catch(() => undefined);
    const type = { ".js": "text/javascript", ".wasm": "application/wasm" }[extname(name)] ?? "text/html";
    response.writeHead(body === undefined ? 404 : 200, { ...isolation, "content-type": type }).end(body);
  });
  const browser = await launchBrowser();
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    version: browser.version(),
    async open(): Promise<Tab> {
      const page = await browser.newPage();
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/index.html`);
      const session = await page.context().newCDPSession(page);
      return {
        async call(name, ...args) {
          // Playwright's own encoding is slow on many numbers, so text crosses.
          const text = JSON.stringify(JSON.stringify(args));
          return JSON.parse(
            await page.evaluate(`bench.${name}(...JSON.parse(${text})).then((v) => JSON.stringify(v ?? null))`),
          );
        },
        cpuTime: () => threadTime(session),
        memory: () => heldBytes(session),
        async profile(stem, work) {
          await session.send("Profiler.enable");
          await session.send("Profiler.start");
          await work();
          await writeFile(`${stem}.cpuprofile`, JSON.stringify((await session.send("Profiler.stop")).profile));
        },
        close: () => page.close(),
      };
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
