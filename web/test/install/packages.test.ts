// Each way to install Cusp, followed outside the checkout as docs/install.md gives it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { root, startProgram } from "../support.js";

const home = mkdtempSync(join(tmpdir(), "cusp-install-"));
after(() => rmSync(home, { recursive: true, force: true }));

// A user has none of what the Makefile exports. -trimpath stays, since the build cache depends on it.
const { GOEXPERIMENT, MAKEFLAGS, MAKELEVEL, ...inherited } = process.env;
const env = { ...inherited, GOFLAGS: "-trimpath", npm_config_prefer_offline: "true" };

function run(cwd: string, command: string, ...args: string[]): string {
  mkdirSync(cwd, { recursive: true });
  return execFileSync(command, args, { cwd, env, encoding: "utf8" });
}

const { version } = JSON.parse(readFileSync(`${root}/web/package.json`, "utf8"));
const platform = run(root, "go", "env", "GOOS", "GOARCH").trim().split("\n").join("/");
const archive = `cusp-${version}-${platform.replace("/", "-")}`;
const tarball = `cusp-search-${version}.tgz`;
const dist = `${home}/dist`;
run(root, "make", "dist", `PLATFORMS=${platform}`, `DIST=${dist}`);

/** The main job: create, load and query. Every installation gets these requests. */
const job = [
  {
    method: "PUT",
    path: "/indexes/teas?api-version=2026-04-01",
    body: `{"fields": [{"name": "id", "type": "Edm.String", "key": true}, {"name": "notes", "type": "Edm.String"}]}`,
  },
  {
    method: "POST",
    path: "/indexes/teas/docs/index?api-version=2026-04-01",
    body: `{"value": [{"id": "sencha", "notes": "grassy"}, {"id": "lapsang", "notes": "smoky"}]}`,
  },
  { method: "POST", path: "/indexes/teas/docs/search?api-version=2026-04-01", body: `{"search": "smoky"}` },
];
const jobFile = `${home}/job.json`;
writeFileSync(jobFile, JSON.stringify(job));

/** Takes the last answer's Compute Units and body, with a space between them. */
function checkAnswer(answer: string) {
  const [, computeUnits, body = ""] = /^(\S+) (.*)/s.exec(answer) ?? [];
  assert.ok(Number(computeUnits) > 0, answer);
  assert.deepEqual(
    JSON.parse(body).value.map((hit: { id: string }) => hit.id),
    ["lapsang"],
  );
}

async function checkProgram(cusp: string) {
  assert.match(run(home, cusp, "version"), new RegExp(`^cusp ${version} .*${platform}`));
  const key = crypto.randomUUID();
  const data = mkdtempSync(`${home}/data-`);
  const server = await startProgram(cusp, "serve", "--addr", "127.0.0.1:0", "--key", key, "--data", data);
  try {
    let answer = "";
    for (const { method, path, body } of job) {
      const headers = { "api-key": key, "content-type": "application/json" };
      const response = await fetch(new URL(path, server.url), { method, body, headers });
      answer = `${response.headers.get("x-ms-azs-compute-units-consumed")} ${await response.text()}`;
      assert.ok(response.ok, answer);
    }
    checkAnswer(answer);
    const wasm = await (await fetch(`${server.url}cusp.wasm`)).arrayBuffer();
    assert.equal(digest(Buffer.from(wasm)), digest(readFileSync(`${root}/web/dist/cusp.wasm`)));
  } finally {
    await server.close();
  }
}

function digest(content: Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

test("SHA256SUMS covers every package", () => {
  const packages = [`${archive}.tar.gz`, tarball];
  assert.deepEqual(readdirSync(dist).sort(), ["SHA256SUMS", ...packages]);
  const sums = packages.map((name) => `${digest(readFileSync(`${dist}/${name}`))}  ${name}\n`);
  assert.equal(readFileSync(`${dist}/SHA256SUMS`, "utf8"), sums.join(""));
});

test("the archive's program does the job, and completes commands in bash", async () => {
  run(home, "tar", "-xzf", `${dist}/${archive}.tar.gz`);
  await checkProgram(`${home}/${archive}/cusp`);

  // Bash sets these variables and runs the command that the script has named.
  const tab = `PATH=$1:$PATH; eval "$(cusp completion bash)"; [[ $(complete -p cusp) =~ -C\\ \\'?([a-z]+) ]]
    COMP_LINE="cusp serve --tier s3" COMP_POINT=20 \${BASH_REMATCH[1]} cusp s3 --tier`;
  assert.equal(run(home, "bash", "-ec", tab, "bash", `${home}/${archive}`), "s3hd\n");
});

test("the npm tarball does the job in Node", () => {
  const app = `${home}/node-app`;
  run(app, "npm", "init", "--yes");
  run(app, "npm", "install", "--offline", "--no-audit", `${dist}/${tarball}`);
  cpSync(`${root}/web/test/install/app.mjs`, `${app}/app.mjs`);
  checkAnswer(run(app, process.execPath, "app.mjs", jobFile));
});

test("a clone of a git URL installs a program that does the job", async () => {
  // The repository is made of the working tree, so that changes are tested before they are committed.
  const origin = `${home}/cusp.git`;
  const git = ["--git-dir", origin, "--work-tree", root, "-c", "user.name=Test", "-c", "user.email=test@example.com"];
  run(home, "git", "init", "--quiet", "--bare", origin);
  run(root, "git", ...git, "add", "--all");
  run(root, "git", ...git, "commit", "--quiet", "--no-gpg-sign", "--message", "The working tree");
  run(home, "git", "clone", "--quiet", pathToFileURL(origin).href, "clone");
  run(`${home}/clone`, "make", "install", `PREFIX=${home}/my prefix`);
  rmSync(`${home}/clone`, { recursive: true });
  await checkProgram(`${home}/my prefix/bin/cusp`);
});

test("another Go module imports the engine, without GOEXPERIMENT", () => {
  const app = `${home}/go-app`;
  const cusp = "github.com/cuspsearch/cusp";
  run(app, "go", "mod", "init", "example.com/app");
  run(app, "go", "mod", "edit", `-require=${cusp}@v0.0.0`, `-replace=${cusp}=${root}`);
  cpSync(`${root}/web/test/install/testdata/main.go`, `${app}/main.go`);
  run(app, "go", "mod", "tidy");
  checkAnswer(run(app, "go", "run", ".", jobFile));
});
