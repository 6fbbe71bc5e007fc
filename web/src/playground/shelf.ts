// Keeps workspaces in the browser's IndexedDB. A tab holds a lock on the one it writes to, so no two write to one.
import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { Recipe } from "./state.js";

/** What changes at every keystroke. */
export interface Cover {
  id: string;
  savedAt: number;
  indexes: string[];
  /** It began as somebody's link, so a new tab does not take it for the user's own work. */
  fromLink: boolean;
  page: object;
}

/** What changes with the indexes. */
export interface Contents {
  recipes: Recipe[];
  /** The whole engine. Without it, the recipes are built. */
  snapshot?: Blob;
  /** This page took the snapshot, so its images may be read. Those in a file or a link could be forged. */
  images?: boolean;
  /** The indexes that have changed since the snapshot, if a newer one could not be made. */
  outdated?: string[];
}

interface Stores extends DBSchema {
  covers: { key: string; value: Cover };
  contents: { key: string; value: Contents };
}

/** Copies of the site under other paths of one host share its storage, but not their work. */
const shelfName = `cusp ${new URL(".", location.href).pathname}`;
const bothStores = ["covers", "contents"] as const;
/** After a reload, the page that has gone may hold its lock a moment longer. */
const handoverMilliseconds = 400;

let opened: Promise<IDBPDatabase<Stores>> | undefined;
let releaseLock: (() => void) | undefined;

function database(): Promise<IDBPDatabase<Stores>> {
  opened ??= openDB<Stores>(shelfName, 1, {
    upgrade(db) {
      for (const name of bothStores) db.createObjectStore(name);
    },
  });
  return opened;
}

/** Returns every saved workspace, the latest first. */
export async function covers(): Promise<Cover[]> {
  return (await (await database()).getAll("covers")).sort((a, b) => b.savedAt - a.savedAt);
}

export async function contentsOf(id: string): Promise<Contents | undefined> {
  return (await database()).get("contents", id);
}

/** Writes both parts or neither. The contents are left out if they have not changed. */
export async function write(cover: Cover, contents?: Contents): Promise<void> {
  const transaction = (await database()).transaction(bothStores, "readwrite");
  await Promise.all([
    transaction.objectStore("covers").put(cover, cover.id),
    contents && transaction.objectStore("contents").put(contents, cover.id),
    transaction.done,
  ]);
}

/** Takes a workspace's lock, and returns how to release it. There are no locks outside HTTPS and localhost. */
function lock(id: string, options: LockOptions): Promise<(() => void) | undefined> {
  return new Promise((resolve) => {
    if (!navigator.locks) return resolve(undefined);
    navigator.locks
      .request(`${shelfName} ${id}`, options, (held) =>
        held ? new Promise<void>((release) => resolve(release)) : null,
      )
      .catch(() => undefined)
      .then(() => resolve(undefined));
  });
}

/** Makes a workspace this tab's own, in place of the one before. It fails if another tab has it. */
export async function claim(id: string): Promise<boolean> {
  const patience = id === remembered() ? { signal: AbortSignal.timeout(handoverMilliseconds) } : { ifAvailable: true };
  const release = await lock(id, patience);
  letGo();
  releaseLock = release;
  return Boolean(release);
}

export function letGo(): void {
  releaseLock?.();
  releaseLock = undefined;
}

/** Deletes a workspace, unless a tab has it open. */
export async function remove(id: string): Promise<void> {
  const release = await lock(id, { ifAvailable: true });
  if (!release && navigator.locks) throw new Error("That workspace is open in another tab.");
  const transaction = (await database()).transaction(bothStores, "readwrite");
  await Promise.all([...bothStores.map((name) => transaction.objectStore(name).delete(id)), transaction.done]).finally(
    release,
  );
}

/** Returns the workspace that this tab had before a reload. */
export const remembered = (): string | null => sessionStorage.getItem(shelfName);

export const remember = (id: string): void => sessionStorage.setItem(shelfName, id);

/** Opens a workspace, unless the last attempt took the whole tab down: that must not happen at every visit. */
export async function unlessFatal(id: string, open: () => Promise<unknown>): Promise<void> {
  const key = `${shelfName} opening ${id}`;
  const clear = () => localStorage.removeItem(key);
  addEventListener("pagehide", clear);
  try {
    if (localStorage.getItem(key)) {
      throw new Error(
        "The tab crashed when it last opened your work, perhaps for lack of memory. Try again under Data.",
      );
    }
    localStorage.setItem(key, "true");
    await open();
  } finally {
    clear();
    removeEventListener("pagehide", clear);
  }
}
