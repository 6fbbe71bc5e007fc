// Azure's official SDKs, LangChain and LlamaIndex against cusp serve, over HTTPS and on both engines, with only
// the endpoint, key and trust changed. `make test-clients` installs them; those not in JavaScript are in scripts/clients.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import { AzureKeyCredential, SearchClient, SearchIndexClient } from "@azure/search-documents";
import { type Program, root, startProgram } from "./support.js";

const run = promisify(execFile);
const cusp = join(root, "bin/cusp");
const installed = join(root, ".cache/clients");
const scripts = join(root, "scripts/clients");
const [key, queryKey] = [crypto.randomUUID(), crypto.randomUUID()];
const folder = await mkdtemp(join(tmpdir(), "cusp-clients-"));
const certificate = join(folder, "cusp.pem");
const servers: Program[] = [];
const endpoints = () => servers.map(({ url }) => url.replace("http:", "https:"));

async function serve(...flags: string[]) {
  const keys = ["--key", key, "--query-key", queryKey];
  servers.push(await startProgram(cusp, "serve", "--addr", "127.0.0.1:0", ...keys, ...flags));
}

/** Runs a client with none of the user's settings, such as a proxy or tracing. Any failure rejects, with its output. */
function client(program: string, ...args: string[]) {
  const trust = { REQUESTS_CA_BUNDLE: certificate, SSL_CERT_FILE: certificate };
  const env = { PATH: process.env.PATH, CUSP_KEY: key, CUSP_QUERY_KEY: queryKey, ...trust };
  return run(program, [...args, ...endpoints()], { env, timeout: 600_000 });
}

const python = (environment: string, script: string) =>
  client(join(installed, environment, "bin/python"), join(scripts, script));

async function java() {
  const store = join(folder, "cusp.p12");
  const password = "changeit";
  await run("keytool", ["-importcert", "-noprompt", "-file", certificate, "-keystore", store, "-storepass", password]);
  const trust = [`-Djavax.net.ssl.trustStore=${store}`, `-Djavax.net.ssl.trustStorePassword=${password}`];
  const quickStart = "-XX:TieredStopAtLevel=1";
  await client("java", quickStart, ...trust, "-cp", join(installed, "java/*"), join(scripts, "Sdk.java"));
}

interface Parcel {
  id: string;
  label: string;
  weight: number;
  sent: Date;
  position: number[];
}

const parcels: Parcel[] = Array.from({ length: 120 }, (_, i) => ({
  id: `p=${i}`,
  label: i % 2 ? "fragile glass" : "heavy books",
  weight: i,
  sent: new Date(Date.UTC(2025, 0, 1 + i)),
  position: [i, 1],
}));

async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

async function javaScript(endpoint: string) {
  const trust = { tlsOptions: { ca: await readFile(certificate, "utf8") } };
  const connect = (key: string) => new SearchIndexClient(endpoint, new AzureKeyCredential(key), trust);
  const admin = connect(key);
  await admin.createIndex({
    name: "parcels",
    fields: [
      { name: "id", type: "Edm.String", key: true },
      { name: "label", type: "Edm.String", searchable: true },
      { name: "weight", type: "Edm.Int32", filterable: true, sortable: true, facetable: true },
      { name: "sent", type: "Edm.DateTimeOffset" },
      {
        name: "position",
        type: "Collection(Edm.Single)",
        searchable: true,
        hidden: false,
        vectorSearchDimensions: 2,
        vectorSearchProfileName: "p",
      },
    ],
    vectorSearch: {
      algorithms: [{ name: "a", kind: "hnsw", parameters: { metric: "euclidean" } }],
      profiles: [{ name: "p", algorithmConfigurationName: "a" }],
    },
  });
  assert.ok((await collect(admin.listIndexesNames())).includes("parcels"));
  await assert.rejects(connect("wrong").getIndex("parcels"), { statusCode: 403 });
  await assert.rejects(connect(queryKey).getIndex("parcels"), { statusCode: 403 });

  const token = { getToken: async () => ({ token: key, expiresOnTimestamp: Date.now() + 3_600_000 }) };
  const writer = new SearchClient<Parcel>(endpoint, "parcels", token, trust);
  assert.ok((await writer.uploadDocuments(parcels)).results.every((result) => result.succeeded));

  const reader = connect(queryKey).getSearchClient<Parcel>("parcels");
  assert.deepEqual(await reader.getDocument("p=7"), parcels[7]);
  const weights = async (...query: Parameters<typeof reader.search>) =>
    (await collect((await reader.search(...query)).results)).map((hit) => (hit.document as Parcel).weight);
  assert.deepEqual(await weights("glass", { filter: "weight lt 6", orderBy: ["weight desc"] }), [5, 3, 1]);
  const { count, facets } = await reader.search("glass", { facets: ["weight,values:100"], includeTotalCount: true });
  assert.deepEqual([count, facets?.weight?.map((bucket) => bucket.count)], [60, [50, 10]]);
  const near = { kind: "vector" as const, vector: [40.2, 1], fields: ["position" as const], kNearestNeighborsCount: 3 };
  assert.deepEqual(await weights(undefined, { vectorSearchOptions: { queries: [near] } }), [40, 41, 39]);
  assert.deepEqual(await weights("books", { vectorSearchOptions: { queries: [near] }, top: 1 }), [40]);
  // Three pages of at most 50.
  assert.deepEqual(
    await weights("*", { orderBy: ["weight"] }),
    parcels.map((parcel) => parcel.weight),
  );

  await writer.deleteDocuments("id", ["p=0", "p=1"]);
  assert.equal(await reader.getDocumentsCount(), 118);
  await admin.deleteIndex("parcels");
  await assert.rejects(admin.getIndex("parcels"), { statusCode: 404 });
}

describe("clients create, load, query, page and delete", { concurrency: true }, () => {
  before(async () => {
    const data = join(folder, "data");
    await serve("--data", data);
    await writeFile(certificate, (await run(cusp, ["cert", "--data", data])).stdout);
    const sameCertificate = ["--tls-cert", certificate, "--tls-key", join(data, "certificate-key.pem")];
    await serve("--memory", "--engine", "wasm", ...sameCertificate);
  });
  after(async () => {
    await Promise.all(servers.map((server) => server.close()));
    await rm(folder, { recursive: true });
  });

  test("the JavaScript SDK", async () => void (await Promise.all(endpoints().map(javaScript))));
  test("the Java SDK", java);
  // LangChain's environment has version 12 of the SDK, and LlamaIndex's version 11. The runs share an index's name.
  test("the Python SDK", async () => {
    await python("langchain", "sdk.py");
    await python("llamaindex", "sdk.py");
  });
  test("LangChain", async () => void (await python("langchain", "langchain_store.py")));
  test("LlamaIndex", async () => void (await python("llamaindex", "llamaindex_store.py")));
});
