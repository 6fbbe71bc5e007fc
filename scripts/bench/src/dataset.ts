// The first entries of a corpus, and each kind of query on them with its right answers.
import { askedEntries, askedRows, type CorpusName, corpora, embeddings, entries, pick } from "./data.js";
import { type Doc, type Entry, type Fields, hybridDepth, type Trial, top } from "./protocol.js";
import { shareRight, TextTrials, wordsOf } from "./text.js";
import { cache, cachedFile, remembered } from "./tools.js";

export type Asked = "keyword" | "content" | "prefix" | "fuzzy" | "facets" | "sort" | "vector" | "scan" | "hybrid";

/** Embeddings have length 1, so this is their cosine. */
function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] as number) * (b[i] as number);
  return sum;
}

const rounding = 1e-6;

export class Dataset {
  readonly entries: Entry[];
  #text?: TextTrials;
  #embeddings?: Float32Array[];

  /** Slower kinds of query take a part of queryCount. */
  constructor(
    readonly corpus: CorpusName,
    readonly size: number,
    readonly queryCount: number,
  ) {
    this.entries = entries(corpus).slice(0, size);
  }

  get title(): string {
    return corpora[this.corpus].title;
  }

  get text(): TextTrials {
    this.#text ??= new TextTrials(this.entries);
    return this.#text;
  }

  get #rows(): Float32Array[] {
    this.#embeddings ??= embeddings(this.corpus, this.size);
    return this.#embeddings;
  }

  get vectors(): Float32Array[] {
    return this.#rows.slice(askedRows);
  }

  /** Returns the documents without their vectors. */
  docs({ text }: Fields): Doc[] {
    if (text === "catalog") return this.entries;
    return this.entries.map(({ id, title, body }) => (text ? { id, title, body } : { id }));
  }

  /** Returns the length of the bodies of some entries in all. */
  bodies(ids: string[]): number {
    return ids.reduce((sum, id) => sum + pick(this.entries, Number(id)).body.length, 0);
  }

  readonly trials = remembered((asked: Asked): Trial[] => {
    const count = this.queryCount;
    if (asked === "vector") return this.#vectorTrials(count);
    if (asked === "scan") return this.#vectorTrials(count / 10);
    if (asked === "hybrid") return this.#hybridTrials(count / 5);
    const { text } = this;
    if (asked === "keyword") return text.draw(count / 5, () => text.keyword(1));
    if (asked === "content") return text.draw(count, () => text.keyword(4));
    return text.draw(count / 3, () => text[asked]());
  });

  /** Returns the first queries' vectors, each with a test of whether an entry is among its depth nearest. */
  #neighbors(count: number, depth: number) {
    const { vectors } = this;
    const asked = this.#rows.slice(0, Math.ceil(count));
    const scan = (query: Float32Array) => Float64Array.from(vectors, (vector) => dot(query, vector)).sort();
    const file = `${cache}/${this.corpus}-${this.size}-${asked.length}-${depth}.json`;
    const bars: number[] = JSON.parse(
      cachedFile(file, () => JSON.stringify(asked.map((query) => scan(query).at(-depth)))).toString(),
    );
    const floor = Math.min(...bars) - rounding;
    return asked.map((query, i) => ({
      query: { vector: Array.from(query), floor },
      isNear: (id: string) => dot(query, pick(vectors, Number(id))) >= pick(bars, i) - rounding,
    }));
  }

  /** Grades by recall@10. */
  #vectorTrials(count: number): Trial[] {
    return this.#neighbors(count, top).map(({ query, isNear }) => ({
      query: { kind: "vector", ...query },
      grade: ({ ids }) => shareRight(ids, isNear),
    }));
  }

  /** Libraries fuse the two lists in their own ways, so a hit is right if either list could have given it. */
  #hybridTrials(count: number): Trial[] {
    const sources = askedEntries(this.corpus);
    return this.#neighbors(count, hybridDepth).map(({ query, isNear }, i) => {
      const { title, body } = pick(sources, i);
      const words = [...new Set(wordsOf(`${body} ${title}`))].filter((word) => word.length >= 4).slice(0, 3);
      const holds = this.text.holds(words);
      return {
        query: { kind: "hybrid", text: words.join(" "), ...query },
        grade: ({ ids }) => shareRight(ids, (id) => holds(id) || isNear(id)),
      };
    });
  }
}
