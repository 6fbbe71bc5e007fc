// Folders, and the packages and programs that only some jobs need. Each is fetched or built on first use.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

/** Where results, profiles and programs go. */
export const output = resolve("../../.cache/bench");

/** Where downloads and embeddings are kept. Several clones can share it. */
export const cache = resolve(process.env.CUSP_BENCH_DATA || output);

for (const folder of [output, cache]) mkdirSync(folder, { recursive: true });

/** Runs a program, whose output goes to standard error so that standard output holds only tables. */
export function run(program: string, args: string[], cwd = "."): void {
  execFileSync(program, args, { cwd, stdio: ["ignore", 2, 2] });
}

/** Remembers what make gave for each key. */
export function remembered<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as Value;
  };
}

/** Returns the contents of a file, having made it whole if there was none. */
export function cachedFile(file: string, make: () => string | Uint8Array): Buffer {
  if (!existsSync(file)) {
    writeFileSync(`${file}.${process.pid}`, make());
    renameSync(`${file}.${process.pid}`, file);
  }
  return readFileSync(file);
}

/** Returns the folder of an npm package that holds only data, so its dependencies are left out. */
export function dataPackage(name: string, version: string): string {
  const stem = `${name.replace("@", "").replace("/", "-")}-${version}`;
  const folder = `${cache}/${stem}`;
  if (!existsSync(folder)) {
    const part = `${folder}.${process.pid}`;
    mkdirSync(part);
    run("npm", ["pack", "--silent", `${name}@${version}`], part);
    run("tar", ["-xzf", `${stem}.tgz`, "--strip-components=1"], part);
    renameSync(part, folder);
  }
  return folder;
}

/** Returns a Python that has the packages of requirements.txt. */
export function python(): string {
  const folder = `${cache}/python`;
  const [installed, wanted] = [`${folder}/installed`, readFileSync("requirements.txt", "utf8")];
  if (!existsSync(installed) || readFileSync(installed, "utf8") !== wanted) {
    run("python3", ["-m", "venv", folder]);
    run(`${folder}/bin/pip`, ["install", "--quiet", "--requirement", "requirements.txt"]);
    writeFileSync(installed, wanted);
  }
  return `${folder}/bin/python`;
}

/** Builds the Go program in a folder, and returns its path. */
export const goProgram = remembered((name: "native" | "bleve") => {
  // The module of bleve has to follow whatever versions the product's module moves to.
  const flags = name === "bleve" ? ["-mod=mod"] : [];
  run("go", ["build", ...flags, "-o", `${output}/${name}`, "."], name);
  return `${output}/${name}`;
});
