// The Schema, Advice, and Scale and cost views, on one page whose server has stopped.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, test } from "node:test";
import type { Locator } from "playwright-core";
import { launchBrowser, serveSite, violations } from "../support.js";
import { Playground } from "./driver.js";

const [browser, site] = await Promise.all([launchBrowser(), serveSite()]);
after(() => Promise.all([browser.close(), site.close()]));
const playground = await Playground.open(browser, site.url);
const { page } = playground;
page.setDefaultTimeout(120_000);
afterEach(() => assert.deepEqual(playground.surprises.splice(0), []));

const idle = () => page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
const done = async (action: Promise<unknown>) => {
  await action;
  await idle();
};
const field = (label: string) => page.getByLabel(label, { exact: true });
const valueIn = async (data: Locator) => Number(await data.first().getAttribute("value"));
const promisedStorage = (card: string) => valueIn(page.locator(`${card} .before-after data`));
const monthly = () => valueIn(page.locator("#monthly"));
const storage = async () => (await playground.readouts()).storage;
const openPage = (name: string) => done(page.getByRole("radio", { name }).check());

async function downloaded(button: Locator) {
  const [file] = await Promise.all([page.waitForEvent("download"), button.click()]);
  playground.surprises.splice(0, Infinity, ...playground.surprises.filter((line) => !line.includes("blob:")));
  return JSON.parse(readFileSync(await file.path(), "utf8"));
}

async function audit(): Promise<void> {
  await page.setViewportSize({ width: 390, height: 900 });
  await page.waitForFunction(() => document.getAnimations().length === 0);
  assert.deepEqual(await violations(page), []);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await page.setViewportSize({ width: 1440, height: 900 });
}

test("a draft, a changed price and an alert survive a reload", async () => {
  await done(playground.view("Schema"));
  await done(field("price sortable").uncheck());
  await done(playground.view("Scale and cost"));
  const before = await playground.readouts();
  await done(field("Region").selectOption("polandcentral"));
  await page.locator(`#dollars:not([value="${before.dollars}"])`).waitFor();
  const { dollars } = await playground.readouts();
  assert.ok(dollars > before.dollars);
  await openPage("Meter and alerts");
  await field("Threshold, in USD").fill("0.02");
  await field("Window, in minutes").fill("2");
  await playground.press("Add the alert");
  await done(page.getByText("Quiet").waitFor());

  await page.reload();
  await done(page.getByText("Spend on compute above $0.02 in 2 minutes").waitFor());
  playground.surprises.splice(0, Infinity, ...playground.surprises.filter((line) => !line.startsWith("requested")));
  assert.equal((await playground.readouts()).dollars, dollars);
  await openPage("Assumptions");
  await done(playground.press("Reset all"));
  await done(playground.view("Schema"));
  assert.equal(await field("price sortable").isChecked(), false);
  await done(playground.press("Discard"));
  await site.close();
});

test("switching attributes promises the size that Apply gives, and names what breaks", async () => {
  const original = await storage();
  await done(field("description searchable").press("Space"));
  await done(field("description searchable").press("Space"));
  assert.match(await playground.text(".effect"), /Switch an attribute/, "the analyzer comes back");

  await done(field("category facetable").uncheck());
  assert.match(await playground.text(".definition .caution"), /breaks 1 request[\s\S]*facet on 'category'/);
  assert.match(await playground.text(".effect [data-broken]"), /CU-hours each\s+Breaks\s+1 request/);
  await done(field("category facetable").check());
  await done(field("embedding stored").uncheck());
  assert.equal(await field("embedding retrievable").isChecked(), false);
  const promised = await promisedStorage(".effect");
  assert.ok(promised < 0.6 * original);
  assert.equal(await storage(), original);

  await openPage("Side by side");
  assert.match(await playground.text(".differences"), /embedding › stored\s+true\s+false/);
  await audit();
  await done(playground.press("Apply", page.locator(".side-B")));
  assert.equal(await storage(), promised);
  await done(playground.press("Undo"));
  assert.equal(await storage(), original);
  await openPage("Attributes");
});

test("a search that a change has broken does not stop the next measurement", async () => {
  await playground.view("Query");
  await playground.type("filter", "price gt 10");
  await done(playground.view("Schema"));
  await done(field("price filterable").uncheck());
  await done(playground.press("Apply anyway"));
  await done(field("price filterable").check());
  assert.match(await playground.text(".effect"), /1 change, breaking none/);
  await done(playground.press("Apply"));
});

test("a draft that is not valid says why, as text, and cannot be applied", async () => {
  for (const [text, reason] of [
    ['{"name": "trips", "fields": [{"name": "<img src=x>", "type": "Edm.String"}]}', /'<img src=x>' is invalid/],
    ['{"name": ', /JSON/],
  ] as const) {
    await field("Index definition").press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
    await page.getByRole("alert").filter({ hasText: reason }).waitFor();
    assert.ok(await page.getByRole("button", { name: "Apply" }).isDisabled());
  }
  await done(playground.press("Discard"));
});

test("advice can be cancelled, waits for confirmation, and its plan keeps its promise", async () => {
  const original = await storage();
  await playground.view("Advice");
  // The page itself presses it, since a fast machine could finish between a look and a click from here.
  await page.waitForFunction(() => {
    const cancel = document.querySelector<HTMLElement>(".ranked .task button");
    cancel?.click();
    return cancel !== null;
  });
  await done(playground.press("Cancelled. Measure again"));
  assert.match(await playground.text(".optimizer"), /cheapest above the floor/);
  assert.equal(await page.locator(".optimizer .dot.chosen").count(), 1);

  const card = page.locator("[data-rule=stored-false]");
  const apply = card.getByRole("button", { name: "Apply" });
  assert.ok(await apply.isDisabled());
  await card.getByRole("checkbox").check();
  assert.ok(await apply.isEnabled());
  const patched = await downloaded(card.getByRole("button", { name: "Download JSON" }));
  assert.equal(patched.fields.at(-1).stored, false);

  const cautious = await promisedStorage(".plan");
  await page.locator(".plan").getByRole("checkbox").check();
  const promised = await promisedStorage(".plan");
  assert.ok(promised < cautious && cautious < original);
  await playground.press("Apply the plan");
  assert.ok(Math.abs((await storage()) - promised) < 0.01 * promised);
  await playground.press("Undo");
  assert.equal(await storage(), original);
  await playground.view("Scale and cost");
});

test("an estimate follows its numbers, and says when a limit is passed", async () => {
  await openPage("Monthly bill");
  const steady = await monthly();
  await done(field("Traffic shape").selectOption("office"));
  assert.ok((await monthly()) < steady);
  await done(field("Documents").fill("1.5M"));
  assert.match(await playground.text(".month"), /Does not fit/);
  assert.match(await playground.text("[data-cap=vectorIndexBytes]"), /% over\s+[\d.]+ GB of 300 MB/);
  await field("Documents").fill("1,5");
  assert.equal(await field("Documents").getAttribute("aria-invalid"), "true");
  assert.match(await playground.text(".size"), /1,500,000 documents/);
  await done(field("Vector dimensions").fill("9999"));
  assert.match(await playground.text("[role=alert]"), /dimensions/);

  await done(field("Estimate from").selectOption("index"));
  await done(field("Documents").fill("100k"));
  assert.match(await playground.text(".size"), /100,000 documents/);
  await page.locator(".tiers summary").click();
  await page.getByRole("table", { name: "The bill as traffic grows" }).waitFor();
  await done(field("Documents").fill(""));
});

test("fast-forward shows the active window and its rounding, and an alert fires and resolves", async () => {
  await openPage("Meter and alerts");
  await done(playground.press("1 day"));
  await page.getByText("Every index is idle").waitFor();
  await done(playground.press("Once"));
  await page.getByText(/Active until .*: trips/).waitFor();
  await done(playground.press("10 minutes"));
  await done(playground.press("10 minutes"));
  await page.getByText("Every index is idle").waitFor();
  await page.locator(".minutes summary").click();
  const billed = page.locator(".minutes tbody td:last-child");
  await billed.first().waitFor();
  assert.deepEqual(await billed.allTextContents(), Array(11).fill("0.25"));

  for (let i = 0; i < 6; i++) await done(playground.press("100 times"));
  await page.getByText("Firing").waitFor();
  await audit();
  await done(playground.press("10 minutes"));
  await page.locator(".events li:first-child", { hasText: "resolved" }).waitFor();
});

test("a dropped file of readings calibrates the page, and a wrong assumption is refused", async () => {
  const lines = [1, 3, 5, 10, 15, 20, 30, 40, 50].map((top) =>
    JSON.stringify({
      method: "POST",
      path: "/indexes/trips/docs/search",
      body: { search: "walk", select: "title", top },
      computeUnits: (4 + top) / 60_000,
    }),
  );
  await openPage("Assumptions");
  await done(playground.drop({ name: "<b>readings.jsonl", text: lines.join("\n") }));
  assert.match(await playground.text(".calibrate"), /<b>readings.jsonl has 9 readings/);
  const profile = await downloaded(page.getByRole("button", { name: "Download the profile" }));
  assert.equal(profile.coefficients.hits.basis, "calibrated");
  const { compute } = await playground.readouts();
  await playground.press("Use on this page");
  await done(page.locator(`#compute:not([value="${compute}"])`).waitFor());
  assert.ok((await playground.readouts()).compute > compute);
  await audit();

  await field("roundingCU").fill("0");
  await field("roundingCU").press("Enter");
  assert.match(await playground.text(".billing [role=alert]"), /roundingCU.*too small/);
});
