// cusp.js in Node, imported as its users import it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import type { Progress, ServiceOptions } from "../src/cusp.js";
import { root } from "./support.js";

const packageName = "cusp-search";
const { createService, EngineStoppedError }: typeof import("../src/cusp.js") = await import(packageName);

const dimensions = 32;
const index = {
  name: "notes",
  fields: [
    { name: "id", type: "Edm.String", key: true },
    { name: "text", type: "Edm.String" },
    { name: "counts", type: "Collection(Edm.Int64)" },
    {
      name: "v",
      type: "Collection(Edm.Single)",
      searchable: true,
      retrievable: true,
      dimensions,
      vectorSearchProfile: "p",
    },
  ],
  vectorSearch: { algorithms: [{ name: "a", kind: "hnsw" }], profiles: [{ name: "p", algorithm: "a" }] },
};
const docs = "/indexes/notes/docs";
const vector = (seed: number) => Array.from({ length: dimensions }, (_, i) => Math.sin(seed * (i + 1)));
const batch = (length: number) => ({
  value: Array.from({ length }, (_, i) => ({ id: `${i}`, text: "moss", v: vector(i + 1) })),
});

async function notes(t: { after(clean: () => void): void }, options: ServiceOptions) {
  const s = await createService(options);
  t.after(() => s.close());
  assert.equal((await s.request("POST", "/indexes", index)).status, 201);
  return s;
}

for (const worker of [false, true]) {
  describe(worker ? "in a worker" : "on the calling thread", () => {
    test("takes JSON, text, bytes and blobs, and parses the answer", async (t) => {
      const s = await notes(t, { worker });
      const text = (id: string) => JSON.stringify({ value: [{ id, text: "山 🌿".repeat(id === "long" ? 2000 : 1) }] });
      for (const body of [text("a"), text("long"), Buffer.from(text("b")), new Blob([text("c")])]) {
        assert.equal((await s.request("POST", `${docs}/index`, body)).status, 200);
      }
      assert.equal((await s.request("get", `${docs}/$count`)).body, 4);
      const found = await s.request("GET", `${docs}/b?$select=text`, undefined, {
        headers: { "X-Cusp-Meter": "detail" },
      });
      assert.equal((found.body as { text: string }).text, "山 🌿");
      assert.ok(Number(found.headers["x-ms-azs-compute-units-consumed"]) > 0);
      assert.ok(JSON.parse(found.headers["x-cusp-meter"] ?? "").steps > 0);
      assert.equal((await s.request("GET", "/indexes?api-version=2001-01-01")).status, 400);

      const snapshot = await s.request("GET", "/cusp/snapshot");
      assert.ok(snapshot.body instanceof Uint8Array);
      assert.equal((await s.request("DELETE", "/indexes/notes")).body, null);
      await s.request("PUT", "/cusp/snapshot", snapshot.body);
      assert.equal((await s.request("GET", `${docs}/$count`)).body, 4);
    });

    test("arrays that cross as bytes mean what their text would, cost included", async (t) => {
      const all = new Float32Array([...vector(1), ...vector(2)]);
      const value = [
        { id: "view", v: all.subarray(dimensions), counts: new Int32Array([1, -2]) },
        { id: "plain", v: vector(3), counts: Array.from({ length: 20 }, (_, i) => i * 2 ** 40) },
      ];
      const query = { vectorQueries: [{ kind: "vector", fields: "v", k: 2, vector: new Float64Array(vector(2)) }] };
      const asText = (body: unknown) =>
        JSON.stringify(body, (_, item) => (ArrayBuffer.isView(item) ? Array.from(item as Float32Array) : item));
      const run = async (encode: (body: unknown) => unknown) => {
        const s = await notes(t, { worker });
        return [
          await s.request("POST", `${docs}/index`, encode({ value })),
          await s.request("POST", `${docs}/search`, encode(query)),
        ];
      };
      const crossed = await run((body) => body);
      assert.deepEqual(
        crossed.map((reply) => reply.status),
        [200, 200],
      );
      assert.deepEqual(crossed, await run(asText));
      assert.ok(value[0]?.v instanceof Float32Array, "the caller's body is left alone");
    });

    test("answers a query while a write is under way, and queues a second write", async (t) => {
      const s = await notes(t, { worker });
      const order: string[] = [];
      const reports: Progress[] = [];
      const write = s.request("POST", `${docs}/index`, batch(1000), { onProgress: (p) => reports.push(p) });
      const others = {
        second: s.request("POST", `${docs}/index`, batch(1)),
        query: s.request("GET", `${docs}?search=moss`),
      };
      await Promise.all(
        Object.entries({ write, ...others }).map(async ([name, reply]) => {
          assert.equal((await reply).status, 200);
          order.push(name);
        }),
      );
      // A worker may finish the write before this thread has sent the query.
      if (worker) assert.ok(order.indexOf("write") < order.indexOf("second"));
      else assert.deepEqual(order, ["query", "write", "second"]);
      assert.equal(reports[0]?.total, 1000);
    });

    test("an aborted request rejects, and the service goes on", async (t) => {
      const s = await notes(t, { worker });
      await s.request("POST", `${docs}/index`, batch(1000));
      const controller = new AbortController();
      const exported = s.request("GET", "/cusp/snapshot", null, { signal: controller.signal });
      controller.abort();
      await assert.rejects(exported, { name: "AbortError" });
      await assert.rejects(s.request("DELETE", "/indexes/notes", null, { signal: controller.signal }), {
        name: "AbortError",
      });
      assert.equal((await s.request("GET", `${docs}/$count`)).body, 1000);
    });

    test("fetch answers like a server", async (t) => {
      const { fetch } = await notes(t, { worker });
      const version = "?api-version=2026-04-01";
      const listed = await fetch(`https://any.example//indexes${version}`);
      assert.match((await listed.json())["@odata.context"], /^https:\/\/any\.example\//);
      const posted = new Request(`http://localhost${docs}/index${version}`, {
        method: "POST",
        body: JSON.stringify(batch(2)),
      });
      assert.equal((await fetch(posted)).status, 200);
      assert.equal((await fetch("/indexes")).status, 400);
      assert.equal((await fetch(`/indexes/notes${version}`, { method: "DELETE" })).status, 204);
    });

    test("closing rejects requests in flight and later ones", async (t) => {
      const s = await notes(t, { worker });
      const write = s.request("POST", `${docs}/index`, batch(1000));
      s.close();
      await assert.rejects(write, EngineStoppedError);
      await assert.rejects(s.request("GET", "/indexes"), /closed/);
    });

    test("a webhook is called only through the option outbound", async (t) => {
      const calls: Request[] = [];
      const outbound = async (url: string | URL | Request, init?: RequestInit) => {
        calls.push(new Request(url, init));
        return new Response("short and stout", { status: 418 });
      };
      for (const [options, outcome] of [
        [{ worker }, /outbound calls are off/],
        [{ worker, outbound }, /answered 418/],
        [{ worker, outbound: () => Promise.reject(new Error("secret")) }, /calling https:..example.com: it is/],
      ] as const) {
        const s = await notes(t, options);
        const rule = { metric: "monthSpend", above: 0, webhook: "https://example.com/secret" };
        await s.request("PUT", "/cusp/alerts/rules/any", rule);
        await s.request("POST", "/cusp/alerts/deliver");
        const shown = JSON.stringify((await s.request("GET", "/cusp/alerts")).body);
        assert.match(shown, outcome);
        assert.doesNotMatch(shown, /secret/);
      }
      assert.deepEqual(
        calls.map((call) => [call.url, call.redirect, call.credentials]),
        [["https://example.com/secret", "error", "omit"]],
      );
      assert.equal((await calls[0]?.json())?.state, "fired");
    });

    test("a bad option is refused by name", async () => {
      await assert.rejects(createService({ worker, tier: "gold" }), /gold/);
      await assert.rejects(createService({ worker, shard: 1 } as ServiceOptions), /shard/);
      await assert.rejects(createService({ worker, wasmURL: "absent.wasm" }), /absent\.wasm/);
    });
  });
}

test("a query gets the same answer alone as beside a write to another index", async (t) => {
  const s = await notes(t, { worker: false });
  await s.request("POST", `${docs}/index`, batch(50));
  await s.request("POST", "/indexes", { ...index, name: "other" });
  const near = (numbers: ArrayLike<number>) => ({ kind: "vector", fields: "v", vector: numbers, k: 3 });
  const bodies = Array.from({ length: 300 }, (_, i) => ({
    // Texts of every length shift the arrays that follow them, and the longest is too long to be read in place.
    search: `moss ${i % 2 ? "é" : ""}${" ".repeat(i === 7 ? 40_000 : i)}`,
    top: i % 20,
    vectorQueries: [near(new Float32Array(vector(i + 1))), near(vector(i + 2))].slice(i % 3),
  }));
  const ask = (body: object) => s.request("POST", `${docs}/search`, body);
  const alone = [];
  for (const body of bodies) alone.push(await ask(body));
  assert.deepEqual(new Set(alone.map(({ status }) => status)), new Set([200]));

  // Until this task ends, the write waits at its first report.
  const writing = s.request("POST", "/indexes/other/docs/index", batch(100), { onProgress() {} });
  assert.deepEqual(await Promise.all(bodies.map(ask)), alone);
  assert.equal((await writing).status, 200);
});

test("a run of short writes on the calling thread lets other tasks in", async (t) => {
  const s = await notes(t, { worker: false });
  let turned = false;
  setImmediate(() => (turned = true));
  for (let i = 0; i < 2000 && !turned; i++) await s.request("POST", `${docs}/index`, batch(40));
  assert.ok(turned);
});

test("after a trap every request says so, and a new service starts", async (t) => {
  const s = await notes(t, { worker: false });
  // An exception from the host unwinds the module exactly as a trap does.
  const clock = t.mock.method(Date, "now", () => {
    throw new Error("no clock");
  });
  const trapped = s.request("POST", `${docs}/index`, batch(1000));
  await assert.rejects(trapped, { name: "EngineStoppedError", message: /no clock/ });
  clock.mock.restore();
  await assert.rejects(s.request("GET", "/indexes"), EngineStoppedError);
  await notes(t, { worker: false });
});

test("bodies that could exhaust the stack are refused", async (t) => {
  const s = await notes(t, { worker: false });
  assert.equal((await s.request("POST", `${docs}/index`, "[".repeat(100_000))).status, 400);
  const circular: Record<string, unknown> = {};
  Object.assign(circular, { a: circular, b: circular });
  await assert.rejects(s.request("POST", `${docs}/index`, circular), /circular/);
  assert.equal((await s.request("GET", `${docs}/$count`)).body, 0);
});

test("an idle worker lets Node exit", () => {
  const script = `const { createService } = await import("${packageName}");
    console.log((await (await createService()).request("GET", "/indexes")).status);`;
  const options = { cwd: `${root}/web`, encoding: "utf8", timeout: 60_000 } as const;
  const { status, stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", script], options);
  assert.deepEqual([status, stdout], [0, "200\n"]);
});

test("the downloads keep to their budgets", () => {
  const gzipped = (name: string) => gzipSync(readFileSync(`${root}/build/site/${name}`), { level: 9 }).length;
  for (const [name, budget] of Object.entries({ "cusp.wasm": 2_500_000, "cusp.js": 20_000, "embed.js": 20_000 })) {
    const size = gzipped(name);
    assert.ok(size <= budget, `${name} is ${size} bytes gzipped, and may be ${budget}`);
  }
});
