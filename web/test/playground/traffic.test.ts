// The Traffic view, on one page that each test takes over from the last.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { launchBrowser, serveSite, startServer, violations } from "../support.js";
import { Playground } from "./driver.js";

const data = mkdtempSync(join(tmpdir(), "cusp-traffic-"));
const [browser, server] = await Promise.all([launchBrowser(), startServer("--data", data)]);
after(async () => {
  await Promise.all([browser.close(), server.close()]);
  rmSync(data, { recursive: true });
});
const playground = await Playground.open(browser, server.url);
const { page } = playground;
const ownRoute = /^requested http:[^?]*\/(healthz|cusp\/(traffic|log|snapshot))|^Failed to load resource/;
afterEach(() => {
  const surprises = playground.surprises.splice(0).filter((text) => !ownRoute.test(text) || text.includes(server.key));
  assert.deepEqual(surprises, []);
});

const sent = { requests: 0, computeUnits: 0 };

/** Sends a request as the user's app would. */
async function app(path: string, body?: object): Promise<void> {
  const response = await fetch(`${server.url}${path}${path.includes("?") ? "&" : "?"}api-version=2026-04-01`, {
    method: body ? "POST" : "GET",
    headers: { "api-key": server.key },
    body: JSON.stringify(body),
  });
  await response.arrayBuffer();
  sent.requests++;
  sent.computeUnits += Number(response.headers.get("x-ms-azs-compute-units-consumed"));
}

async function attach(key: string, to = playground): Promise<void> {
  await to.page.getByLabel("Admin key").fill(key);
  await to.press("Attach");
}

const sees = (text: string | RegExp) => page.getByText(text).first().waitFor();
const figureOf = async (id: string) => Number(await page.locator(id).getAttribute("value"));

test("the view sends nothing until it is attached, and only the admin key attaches it", async () => {
  await playground.view("Traffic");
  await page.waitForTimeout(1200); // longer than a poll
  assert.deepEqual(playground.surprises, []);
  await attach("ключ");
  await sees("That is not a key");
  await attach("wrong");
  await sees(/needs the admin key.*doesn't match/);
  await attach(readFileSync(join(data, "query-key"), "utf8"));
  await sees(/A query key can only/);
  await attach(` ${server.key} `);
  await sees("No requests yet");
  assert.deepEqual(await violations(page), []);
});

test("requests show as they come, as text, and polling adds none", async () => {
  const fields = [
    { name: "id", type: "Edm.String", key: true },
    { name: "title", type: "Edm.String" },
  ];
  await app("indexes", { name: "shop", fields });
  await app("indexes/shop/docs/index", { value: ["lamp", "sofa"].map((title, id) => ({ id: `${id}`, title })) });
  for (let i = 0; i < 3; i++) await app("indexes/shop/docs/search", { search: "lamp" });
  await app("indexes/shop/docs/missing");
  const markup = "<img src=x onerror=alert(1)>";
  await app(`indexes/shop/docs?search=${encodeURIComponent(markup + "x".repeat(300))}`);
  await sees(`search=${markup}`);
  await sees("7 requests");
  await page.locator("#projected").waitFor();
  assert.ok(Math.abs((await figureOf("#recorded-units")) - sent.computeUnits) < 1e-9);
  assert.match(await playground.text(".latest tbody tr:nth-child(2)"), /docs\/missing\s*404/);

  await page.waitForResponse(/cusp\/log/);
  const ledger = await (await fetch(`${server.url}cusp/ledger`, { headers: { "api-key": server.key } })).json();
  const billed = (ledger.minutes as { requests: number }[]).reduce((sum, { requests }) => sum + requests, 0);
  assert.deepEqual([billed, await page.locator(".latest tbody tr").count()], [sent.requests, sent.requests]);

  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: colorScheme === "dark" ? 360 : 1440, height: 900 });
    assert.deepEqual(await violations(page), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
});

test("the recording goes on to the bill and the advice, and the key goes nowhere", async () => {
  const projected = await figureOf("#projected");
  await playground.press("Scale it up");
  await page.locator(".stack[aria-busy=false] #monthly").waitFor();
  assert.ok(Math.abs((await figureOf("#monthly")) / projected - 1) < 0.5);
  assert.equal(await page.getByLabel("Requests").locator("option:checked").innerText(), "traffic.jsonl (7)");
  await page.getByLabel("Queries a day").fill("1M");
  await page.waitForFunction(
    (least) => Number(document.querySelector<HTMLDataElement>("#monthly")?.value) > least,
    10 * projected,
  );

  await playground.view("Traffic");
  assert.equal(await page.getByLabel(/^Replace this tab's index shop/).isChecked(), false);
  await playground.press("Get advice");
  await page.locator("[data-rule=repeated-queries]").waitFor({ state: "attached" });

  await playground.settled();
  const kept = await page.evaluate(async () => {
    const opened = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const all: unknown[] = [{ ...localStorage }, { ...sessionStorage }, document.cookie, location.href];
    for (const { name = "" } of await indexedDB.databases()) {
      const db = await opened(indexedDB.open(name));
      for (const store of db.objectStoreNames)
        all.push(await opened(db.transaction(store).objectStore(store).getAll()));
      db.close();
    }
    return JSON.stringify(all) + document.documentElement.outerHTML;
  });
  assert.ok(kept.includes('"index":"shop"') && !kept.includes(server.key));
});

test("the figures outlast the server, and the recording can be cleared", async () => {
  await playground.view("Traffic");
  await page.route("**/cusp/**", (route) => route.abort());
  await sees("The server does not answer. Trying again");
  assert.equal(await playground.text("#recorded-requests"), "7 requests");
  await page.unrouteAll();
  await sees("Attached to");

  const [download] = await Promise.all([page.waitForEvent("download"), playground.press("Download the recording")]);
  assert.match(readFileSync(await download.path(), "utf8"), /"body":\{"search":"lamp"\},"times":\[\d+,\d+,\d+\]/);
  await playground.press("Remove the recording");
  await playground.press("Really remove the recording");
  await sees("No requests yet");

  await playground.press("Detach");
  await server.close();
  await attach(server.key);
  await sees("The server does not answer.");
});

test("a host of static files is never sent the key", async () => {
  const site = await serveSite("/cusp-site/");
  after(() => site.close());
  const visitor = await Playground.open(browser, `${site.url}#traffic`);
  const keys: unknown[] = [];
  visitor.page.on("request", (request) => keys.push(request.headers()["api-key"]));
  await attach("secret", visitor);
  await visitor.page.getByText("This page does not come from cusp serve").waitFor();
  assert.deepEqual(keys, [undefined]);
});
