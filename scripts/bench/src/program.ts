// A contender in a process of its own. It reads a call from each line of its input, and answers with a line.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { GoBench } from "./protocol.js";
import type { Tab } from "./tab.js";

export function openProgram(program: string, args: string[]): Tab<GoBench> {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(child, "close").catch(() => undefined);
  child.stdin.on("error", () => undefined); // the missing answer reports it
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let cpuTime = 0;
  const tab: Tab<GoBench> = {
    async call(name, ...args) {
      child.stdin.write(`${JSON.stringify({ name, argument: args[0] })}\n`);
      const line = await lines.next();
      if (line.done) throw new Error(`${program} ended during "${name}".`);
      const reply = JSON.parse(line.value);
      cpuTime = reply.cpuTime;
      return reply.result;
    },
    cpuTime: async () => cpuTime,
    async profile(stem, work) {
      await tab.call("profile", `${stem}.pprof`);
      await work();
      await tab.call("profile", "");
    },
    async close() {
      child.kill();
      await ended;
    },
  };
  return tab;
}
