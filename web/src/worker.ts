// Both ends of the thread that runs the engine. Its script is cusp.js itself.
import type { Frame } from "./abi.js";
import { type EngineEvent, Instance } from "./instance.js";
import { builtin } from "./platform.js";

const workerName = "cusp-engine";

/** The way to an engine, on this thread or another. */
export interface Link {
  send(frame: Frame): void;
  /** On this thread: sends a frame, and returns the events that the listener would have got. */
  exchange?(frame: Frame): EngineEvent[];
  close(): void;
  /** Says whether a request is in flight: an idle engine must not keep Node running. */
  setBusy?(busy: boolean): void;
}

/** Starts a worker from the script at url while the module compiles. It is sent the module, and then frames. */
export async function startWorker(
  url: URL,
  compiling: Promise<WebAssembly.Module>,
  listener: (event: EngineEvent) => void,
): Promise<Link> {
  const { post, ...link } = spawn(url, listener);
  try {
    post(await compiling, []);
  } catch (error) {
    link.close();
    throw error;
  }
  return { ...link, send: (frame) => post(compact(frame), frame.movable ? buffersOf(frame) : []) };
}

type Thread = Omit<Link, "send"> & { post(message: WebAssembly.Module | Frame, moved: ArrayBuffer[]): void };

function spawn(url: URL, listener: (event: EngineEvent) => void): Thread {
  if (builtin) {
    // The parent's own flags, such as --input-type, may not suit a worker.
    const worker = new (builtin("node:worker_threads").Worker)(url, { workerData: workerName, execArgv: [] });
    worker.on("message", listener).on("error", (error) => listener({ stopped: String(error) }));
    return {
      post: (message, moved) => worker.postMessage(message, moved),
      close: () => void worker.terminate(),
      setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
    };
  }
  // A worker's script must have the page's origin, but may import from any other.
  const script =
    url.origin === location.origin
      ? url.href
      : URL.createObjectURL(new Blob([`import ${JSON.stringify(url.href)};`], { type: "text/javascript" }));
  const worker = new Worker(script, { type: "module", name: workerName });
  worker.onmessage = ({ data }) => listener(data);
  worker.onerror = ({ message }) => listener({ stopped: message ?? `its worker could not load ${url}` });
  return {
    post: (message, moved) => worker.postMessage(message, moved),
    close() {
      worker.terminate();
      URL.revokeObjectURL(script);
    },
  };
}

/** A body that is moved is not copied, which for a large file or snapshot would hold up the page. */
function buffersOf(event: EngineEvent): ArrayBuffer[] {
  return "body" in event && typeof event.body !== "string" ? [event.body.buffer as ArrayBuffer] : [];
}

/** Posting a view copies the whole of its buffer, which may hold a million other vectors. */
function compact(frame: Frame): Frame {
  const own = <T extends Uint8Array | Float32Array | Float64Array>(view: T) =>
    view.byteLength === view.buffer.byteLength ? view : (Uint8Array.prototype.slice.call(view) as T);
  const { body, arrays } = frame;
  return { ...frame, body: typeof body === "string" ? body : own(body), arrays: arrays?.map(own) };
}

/** Runs the engine if this thread is one that startWorker started. */
export function serveIfWorker(): void {
  const threads = builtin?.("node:worker_threads");
  if (threads?.workerData === workerName && threads.parentPort) {
    const port = threads.parentPort;
    const handle = serve((event) => port.postMessage(event, buffersOf(event)));
    port.on("message", handle);
  } else if ("WorkerGlobalScope" in globalThis && self.name === workerName) {
    const handle = serve((event) => self.postMessage(event, { transfer: buffersOf(event) }));
    self.onmessage = ({ data }) => handle(data);
  }
}

function serve(post: (event: EngineEvent) => void): (message: WebAssembly.Module | Frame) => void {
  let started: Promise<Instance> | undefined;
  return (message) => {
    if (!started) started = Instance.start(message as WebAssembly.Module, post);
    else started.then((instance) => instance.send(message as Frame)).catch((error) => post({ stopped: `${error}` }));
  };
}
