import { ConsoleStdout, File, OpenFile, WASI, wasi } from "@bjorn3/browser_wasi_shim";
import { type Frame, headerSize, Kind, type NumberArray, parseHead } from "./abi.js";
import { nextTask } from "./platform.js";

/** What the engine tells its user: a response, some progress, or why it stopped. */
export type EngineEvent = Frame | { stopped: string };

interface Exports {
  memory: WebAssembly.Memory;
  cusp_buffer(size: number): number;
  cusp_step(): number;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Shorter strings are encoded straight into the module's memory, with room for the worst case. */
const shortText = 4096;

const encodeIfLong = (part: string | Uint8Array) =>
  typeof part === "string" && part.length > shortText ? encoder.encode(part) : part;

const roomFor = (part: string | Uint8Array) => (typeof part === "string" ? 3 : 1) * part.length;

const noArrays: NumberArray[] = [];

const noRoom = JSON.stringify({
  error: { code: "MemoryQuotaExceeded", message: "The engine has too little memory left to receive this request." },
});

/** One life of cusp.wasm, on the current thread. A trap ends it. */
export class Instance {
  #exports: Exports | undefined;
  #memory = new Uint8Array();
  #words = new DataView(this.#memory.buffer);
  #crash: string | undefined;
  #inFlight = 0;
  /** The requests in flight that want their bodies as bytes. */
  readonly #raw = new Set<number>();
  /** The last frame's text, and its bytes once it has come twice. */
  #sent = { text: "", bytes: undefined as Uint8Array | undefined };

  private constructor(private readonly listener: (event: EngineEvent) => void) {}

  static async start(module: WebAssembly.Module, listener: (event: EngineEvent) => void): Promise<Instance> {
    const self = new Instance(listener);
    const output = ConsoleStdout.lineBuffered((line) => {
      self.#crash ??= line;
    });
    const shim = new WASI(["cusp"], [], [new OpenFile(new File([])), output, output], { debug: false });
    const instance = await WebAssembly.instantiate(module, {
      wasi_snapshot_preview1: {
        ...unsigned(shim.wasiImport),
        clock_time_get: (id: number, _precision: bigint, address: number) => self.#readClock(id, address),
      },
    });
    const exports = instance.exports as unknown as Exports;
    self.#exports = exports;
    shim.initialize({ exports });
    return self;
  }

  send(frame: Frame): void {
    // The listener is called last, so that whatever it does cannot disturb the module.
    for (const event of this.exchange(frame)) this.listener(event);
  }

  /** Gives the module a frame, runs it until it can do no more, and returns what it said. */
  exchange(frame: Frame): EngineEvent[] {
    const exports = this.#exports;
    const events: EngineEvent[] = [];
    if (!exports) return events;
    try {
      if (!this.#write(exports, frame)) {
        if (frame.kind === Kind.reply) throw new Error("it has no memory left for the answer to an outbound call");
        const text = "content-type\napplication/json\n";
        events.push({ kind: Kind.response, id: frame.id, number: 507, text, body: noRoom });
      } else if (frame.kind < Kind.resume) {
        this.#inFlight++;
        if (frame.raw) this.#raw.add(frame.id);
      }
      while (this.#inFlight > 0) {
        const address = exports.cusp_step() >>> 0;
        if (address === 0) break;
        events.push(this.#read(exports, address));
      }
    } catch (error) {
      this.close();
      events.push({ stopped: this.#crash ?? String(error) });
    }
    return events;
  }

  close(): void {
    this.#exports = undefined;
    this.#view(new ArrayBuffer(0));
  }

  #view(buffer: ArrayBuffer): void {
    this.#memory = new Uint8Array(buffer);
    this.#words = new DataView(buffer);
  }

  /** Memory that has grown leaves the old views empty. */
  #refresh(exports: Exports): void {
    if (this.#memory.length === 0) this.#view(exports.memory.buffer);
  }

  #write(exports: Exports, frame: Frame): boolean {
    const { arrays = noArrays } = frame;
    const text = this.#encodeIfRepeated(frame.text);
    const body = encodeIfLong(frame.body);
    let size = headerSize + roomFor(text) + roomFor(body);
    for (const array of arrays) size += 16 + array.byteLength;
    const start = size < 2 ** 31 ? exports.cusp_buffer(size) >>> 0 : 0;
    if (start === 0) return false;
    this.#refresh(exports);

    const words = this.#words;
    const textLength = this.#put(text, start + headerSize);
    const bodyLength = this.#put(body, start + headerSize + textLength);
    words.setUint32(start, frame.kind, true);
    words.setUint32(start + 4, frame.id, true);
    words.setUint32(start + 8, frame.number, true);
    words.setUint32(start + 12, textLength, true);
    words.setUint32(start + 16, bodyLength, true);
    words.setUint32(start + 20, arrays.length, true);
    let at = start + headerSize + textLength + bodyLength;
    for (const array of arrays) {
      at += (start - at) & 7;
      words.setUint32(at, array.BYTES_PER_ELEMENT, true);
      words.setUint32(at + 4, array.length, true);
      at += 8 + this.#put(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), at + 8);
    }
    return true;
  }

  #encodeIfRepeated(text: string): string | Uint8Array {
    if (text !== this.#sent.text) {
      this.#sent = { text, bytes: undefined };
      return encodeIfLong(text);
    }
    this.#sent.bytes ??= encoder.encode(text);
    return this.#sent.bytes;
  }

  /** Copies text or bytes to an address, and returns how many bytes that took. */
  #put(part: string | Uint8Array, at: number): number {
    const memory = this.#memory;
    if (typeof part !== "string") {
      memory.set(part, at);
      return part.length;
    }
    // For a line of ASCII, this loop is done before the encoder would have started.
    let ascii = 0;
    while (part.length < 200 && ascii < part.length && part.charCodeAt(ascii) < 128) {
      memory[at + ascii] = part.charCodeAt(ascii++);
    }
    return ascii === part.length ? ascii : encoder.encodeInto(part, memory.subarray(at, at + roomFor(part))).written;
  }

  /** WASI's clock_time_get. Every request reads the clock, and the shim's allocates several objects to answer. */
  #readClock(id: number, address: number): number {
    if (this.#exports) this.#refresh(this.#exports);
    const nanoseconds = 1e6 * (id === wasi.CLOCKID_REALTIME ? Date.now() : performance.now());
    const high = Math.floor(nanoseconds / 2 ** 32);
    this.#words.setUint32(address >>> 0, nanoseconds - high * 2 ** 32, true);
    this.#words.setUint32((address >>> 0) + 4, high, true);
    return wasi.ERRNO_SUCCESS;
  }

  #read(exports: Exports, address: number): Frame {
    this.#refresh(exports);
    const words = this.#words;
    const kind = words.getUint32(address, true);
    const id = words.getUint32(address + 4, true);
    const bodyStart = address + headerSize + words.getUint32(address + 12, true);
    const text = this.#readText(address + headerSize, bodyStart);
    const bytes = this.#memory.subarray(bodyStart, bodyStart + words.getUint32(address + 16, true));
    let asText = kind === Kind.progress;
    if (kind === Kind.response) {
      this.#inFlight--;
      asText = !(this.#raw.size > 0 && this.#raw.delete(id)) && parseHead(text).content !== "bytes";
    } else if (kind === Kind.progress) {
      nextTask(() => this.send({ kind: Kind.resume, id, number: 0, text: "", body: "" }));
    }
    const number = words.getUint32(address + 8, true);
    return { kind, id, number, text, body: asText ? decoder.decode(bytes) : bytes.slice() };
  }

  /** Most responses repeat a few heads, which differ in their last bytes, and are quicker to compare than to decode. */
  #readText(start: number, end: number): string {
    const words = this.#words;
    const key = (words.getInt32(end - 4, true) ^ Math.imul(31, words.getInt32(end - 8, true))) & 0x3fffffff;
    const known = texts.get(key);
    if (known?.bytes.byteLength === end - start && end - start >= 4) {
      let at = end - start - 4;
      while (at > 0 && known.bytes.getInt32(at) === words.getInt32(start + at)) at -= 4;
      if (at <= 0 && known.bytes.getInt32(0) === words.getInt32(start)) return known.text;
    }
    const bytes = this.#memory.slice(start, end);
    const text = decoder.decode(bytes);
    if (texts.size >= 100) texts.clear();
    texts.set(key, { text, bytes: new DataView(bytes.buffer) });
    return text;
  }
}

const texts = new Map<number, { text: string; bytes: DataView }>();

/** Above 2 GB an address arrives as a negative number, which the shim would use as it is. */
function unsigned(imports: WASI["wasiImport"]): WebAssembly.ModuleImports {
  return Object.fromEntries(
    Object.entries(imports).map(([name, call]) => [
      name,
      (...values: unknown[]) => call(...values.map((value) => (typeof value === "number" ? value >>> 0 : value))),
    ]),
  );
}
