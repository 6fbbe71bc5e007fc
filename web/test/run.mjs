// Compiles test/*.test.ts and runs them with Node's test runner. Arguments keep only names with those prefixes.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { build } from "esbuild";

const prefixes = process.argv.length > 2 ? process.argv.slice(2) : [""];
const tests = readdirSync("test", { recursive: true })
  .filter((name) => name.endsWith(".test.ts") && prefixes.some((prefix) => name.startsWith(prefix)))
  // Tests of other people's clients and servers, of the packages, of real models and of the Worker run only when asked for by name.
  .filter((name) => !/^(clients|install|models|worker|sources)/.test(name) || !prefixes.includes(""));
if (tests.length === 0) {
  console.error(`No test in web/test starts with ${prefixes.join(" or ")}.`);
  process.exit(1);
}

// The output lies inside web/ so that it finds node_modules, and this package by its name.
const outdir = "build/test";
await build({
  entryPoints: tests.map((name) => `test/${name}`),
  outbase: "test",
  outdir,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  sourcemap: "inline",
});
const files = tests.map((name) => `${outdir}/${name.replace(/\.ts$/, ".js")}`);
const flags = ["--enable-source-maps", "--test", "--test-reporter=spec", "--test-concurrency=1"];
process.exit(spawnSync(process.execPath, [...flags, ...files], { stdio: "inherit" }).status ?? 1);
