import type { Bench } from "./protocol.js";

type Calls<Api> = { [Name in keyof Api]: (...args: never[]) => unknown };

/** A contender's page or program, with a process and a heap of its own. */
export interface Tab<Api extends Calls<Api> = Bench> {
  call<Name extends keyof Api & string>(
    name: Name,
    ...args: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>>;
  /** Returns the milliseconds of CPU time so far: a page's main thread's, or a whole program's. */
  cpuTime(): Promise<number>;
  /** Returns the bytes that a page holds after a garbage collection, WebAssembly memory included. */
  memory?(): Promise<number>;
  /** Saves a CPU profile, under a name that lacks its suffix, while work runs. */
  profile(stem: string, work: () => Promise<unknown>): Promise<void>;
  close(): Promise<void>;
}
