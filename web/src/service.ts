import { addVersion, type Frame, Kind, parseHead, requestText, unwatched } from "./abi.js";
import { decodeBody, encodeBody } from "./body.js";
import { type EngineEvent, Instance } from "./instance.js";
import { type Models, modelServer, withModels } from "./models.js";
import { answerCall } from "./outbound.js";
import { loadModule, resolveURL } from "./platform.js";
import { type Link, startWorker } from "./worker.js";

export interface ServiceOptions {
  /** Whether the engine gets a thread of its own. The default is true. */
  worker?: boolean;
  /** Where cusp.wasm is. The default is beside cusp.js. */
  wasmURL?: string | URL;
  /** Where an unbundled cusp.js is, for the worker. Needed only if a bundler has merged it with other code. */
  workerURL?: string | URL;
  /** Whose limits apply. The default, "dev", meters like Serverless but has none of its caps. */
  tier?: string;
  /** Prices, limits or coefficients that override the built-in ones: a profile, or its JSON text. */
  profile?: object | string;
  /** Logical shards for text statistics. The default is Azure's 12. */
  shards?: number;
  /** Bytes of memory past which writes get a 507. The default, and the most, is 1.5 GiB. */
  memoryQuota?: number;
  /** Lets snapshots carry images, with `images=true`. Never restore somebody else's file with that parameter. */
  images?: boolean;
  /** The fetch with which the engine may call webhooks and models. Without it, no call leaves the engine. */
  outbound?: typeof fetch;
  /** Functions that embed and rerank, in place of the models that definitions name. */
  models?: Models;
}

/** How far a long request has come. */
export interface Progress {
  stage: string;
  done: number;
  total: number;
}

export interface RequestOptions {
  headers?: Record<string, string> | Headers;
  /** Cancels the request at its next progress report. The promise rejects once the engine has let go of it. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface Reply<T = unknown> {
  status: number;
  /** By lower-case name. */
  headers: Record<string, string>;
  /** Parsed if it is JSON, else a string or a Uint8Array; null if there is none. */
  body: T;
}

/** The outcome of a scenario. It passed if there are no failures. */
export interface ScenarioReport {
  name: string;
  computeUnits: number;
  failures: string[];
  steps: { title: string; status: number; computeUnits: number; digest: string }[];
}

/** The service trapped or was closed, and its data is gone. Call createService again and reload. */
export class EngineStoppedError extends Error {
  override name = "EngineStoppedError";
}

interface Pending {
  resolve(response: Frame): void;
  reject(reason: unknown): void;
  onProgress: RequestOptions["onProgress"];
}

/** A search service in this page or process. Its data lasts until it is closed. */
export class Service {
  #link: Link | undefined;
  #stopped: EngineStoppedError | undefined;
  #lastID = 0;
  readonly #pending = new Map<number, Pending>();

  private constructor(private readonly outbound: typeof fetch | undefined) {}

  /** @internal */
  static async create(options: ServiceOptions): Promise<Service> {
    const { worker = true, wasmURL, workerURL, profile, outbound, models, ...rest } = options;
    if (outbound && typeof outbound !== "function") throw new TypeError("The option outbound takes a function: fetch.");
    const profileText = typeof profile === "object" ? JSON.stringify(profile) : profile;
    const settings = { ...rest, profile: profileText, outbound: Boolean(outbound), models: models && modelServer };
    const module = loadModule(wasmURL ? resolveURL(wasmURL) : new URL("cusp.wasm", import.meta.url));
    const service = new Service(models ? withModels(models, outbound) : outbound);
    const listener = (event: EngineEvent) => service.#receive(event);
    service.#link = worker
      ? await startWorker(resolveURL(workerURL ?? import.meta.url), module, listener)
      : await Instance.start(await module, listener);
    try {
      await service.#command(Kind.start, settings);
    } catch (error) {
      service.close();
      throw error;
    }
    return service;
  }

  /**
   * Sends a request of Azure AI Search's REST API, adding an api-version if the path has none.
   * A string, Blob, ArrayBuffer or Uint8Array body goes as it is; anything else goes as JSON, in which
   * typed arrays stand for arrays of numbers. Like fetch, it resolves for every status.
   */
  async request<T = unknown>(
    method: string,
    path: string,
    body?: unknown,
    options?: RequestOptions,
  ): Promise<Reply<T>> {
    const given = options?.headers;
    const headers = given && (Symbol.iterator in given ? (given as Headers) : Object.entries(given));
    const text = requestText(method, path, headers);
    const { body: content, arrays } = encodeBody(body instanceof Blob ? await body.arrayBuffer() : body);
    const number = options?.onProgress || options?.signal ? addVersion : addVersion | unwatched;
    const movable = body instanceof Blob;
    const answer = this.#ask({ kind: Kind.request, id: 0, number, text, body: content, arrays, movable }, options);
    const response = answer instanceof Promise ? await answer : answer;
    const head = parseHead(response.text);
    return {
      status: response.number,
      headers: { ...head.headers },
      body: decodeBody(response.body, head.content) as T,
    };
  }

  /** Answers like fetch, whatever the URL's host, with no network. It may be passed around unbound. */
  readonly fetch = async (input: string | URL | Request, init?: RequestInit): Promise<Response> => {
    // Joined as text, since resolving //indexes as a URL would take it for a host.
    const absolute = typeof input === "string" && input.startsWith("/") ? `http://localhost${input}` : input;
    const request = new Request(absolute, init);
    const { pathname, search, host, protocol } = new URL(request.url);
    const text = requestText(request.method, pathname + search, [
      ...[...request.headers].filter(([name]) => name !== "api-key" && name !== "authorization"),
      ["host", host],
      ["x-forwarded-proto", protocol.slice(0, -1)],
    ]);
    const body = new Uint8Array(await request.arrayBuffer());
    const frame = { kind: Kind.request, id: 0, number: 0, text, body, raw: true, movable: true };
    const response = await this.#ask(frame, request);
    const content = response.body.length > 0 ? (response.body as BodyInit) : null;
    return new Response(content, { status: response.number, headers: parseHead(response.text).headers });
  };

  /** Runs a scenario, as `cusp selftest` does, on an empty service that leaves this one's data alone. */
  runScenario(scenario: unknown): Promise<ScenarioReport> {
    return this.#command(Kind.scenario, scenario) as Promise<ScenarioReport>;
  }

  /** Frees the engine and its data. Requests in flight reject with an EngineStoppedError. */
  close(): void {
    this.#stop("The service is closed.");
  }

  async #command(kind: number, input: unknown): Promise<unknown> {
    const body = typeof input === "string" ? input : JSON.stringify(input);
    const response = await this.#ask({ kind, id: 0, number: 0, text: "", body });
    const output = decodeBody(response.body, "json");
    if (response.number >= 400) throw new Error((output as { error: Error }).error.message);
    return output;
  }

  /** Returns the response itself if the engine is on this thread and gives it at once. */
  #ask(frame: Frame, options?: Pick<RequestOptions, "signal" | "onProgress">): Frame | Promise<Frame> {
    options?.signal?.throwIfAborted();
    if (this.#stopped) throw this.#stopped;
    frame.id = this.#lastID = (this.#lastID + 1) >>> 0;
    const events = this.#link?.exchange?.(frame);
    const only = events?.length === 1 ? events[0] : undefined;
    if (only && "kind" in only && only.kind === Kind.response && only.id === frame.id) return only;
    return this.#waitFor(frame, events, options);
  }

  /** Sends the frame, unless the engine has already answered it with some events. */
  #waitFor(frame: Frame, events?: EngineEvent[], { signal, onProgress }: RequestOptions = {}): Promise<Frame> {
    const { id } = frame;
    const cancel = () => this.#link?.send({ kind: Kind.cancel, id, number: 0, text: "", body: "" });
    signal?.addEventListener("abort", cancel);
    const answer = new Promise<Frame>((resolve, reject) => {
      this.#pending.set(id, { resolve, reject, onProgress });
      this.#link?.setBusy?.(true);
      if (!events) this.#link?.send(frame);
      else for (const event of events) this.#receive(event);
    });
    if (!signal) return answer;
    return answer.finally(() => {
      signal.removeEventListener("abort", cancel);
      signal.throwIfAborted();
    });
  }

  #receive(event: EngineEvent): void {
    if ("stopped" in event) {
      this.#stop(`The engine stopped, and its data is gone: ${event.stopped}. Call createService to start another.`);
      return;
    }
    if (event.kind === Kind.call && this.outbound) {
      void answerCall(this.outbound, event).then((reply) => this.#link?.send(reply));
      return;
    }
    const pending = this.#pending.get(event.id);
    if (event.kind === Kind.progress) {
      // In a task of its own, a callback that throws cannot cost another request its answer.
      queueMicrotask(() => pending?.onProgress?.(JSON.parse(event.body as string)));
      return;
    }
    this.#pending.delete(event.id);
    this.#link?.setBusy?.(this.#pending.size > 0);
    pending?.resolve(event);
  }

  #stop(reason: string): void {
    this.#stopped ??= new EngineStoppedError(reason);
    this.#link?.close();
    this.#link = undefined;
    for (const { reject } of this.#pending.values()) reject(this.#stopped);
    this.#pending.clear();
  }
}
