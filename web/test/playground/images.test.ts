// A large workspace reloads from its images.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, serveSite } from "../support.js";
import { jsonFile, Playground } from "./driver.js";

const [browser, site] = await Promise.all([launchBrowser(), serveSite()]);
after(() => Promise.all([browser.close(), site.close()]));

/** Tells of each saved workspace whether its images may be read, and whether it has one. */
function saved(playground: Playground): Promise<{ trusted: boolean; imaged: boolean }[]> {
  return playground.page.evaluate(async () => {
    const result = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const db = await result(indexedDB.open(`cusp ${new URL(".", location.href).pathname}`));
    const all = await result<{ snapshot: Blob; images?: boolean }[]>(
      db.transaction("contents").objectStore("contents").getAll(),
    );
    db.close();
    return Promise.all(
      all.map(async ({ snapshot, images }) => {
        const file = new DataView(await snapshot.arrayBuffer());
        let imaged = false;
        for (let at = 13; at < file.byteLength; at += 9 + file.getUint32(at + 1, true)) {
          imaged ||= file.getUint8(at) === "i".charCodeAt(0);
        }
        return { trusted: Boolean(images), imaged };
      }),
    );
  });
}

test("a large index is saved with its image, and answers the same after a reload", async () => {
  const playground = await Playground.open(browser, site.url);
  const stones = Array.from({ length: 2500 }, (_, i) => ({ id: `${i}`, title: `Stone number ${i} of kind k${i % 7}` }));
  await playground.drop(jsonFile("stones.json", stones));
  await playground.view("Query");
  await playground.type("search", "k3");
  const look = async () => ({ titles: await playground.titles(), ...(await playground.readouts()) });
  const before = await look();
  await playground.reload();
  assert.deepEqual(await saved(playground), [{ trusted: true, imaged: true }]);
  assert.deepEqual(await look(), before);
  assert.deepEqual(playground.surprises, []);
});
