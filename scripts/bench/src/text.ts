// Text queries, with their right answers worked out the slow way.
import { isDeepStrictEqual } from "node:util";
import { pick, random } from "./data.js";
import { type Entry, type Trial, top } from "./protocol.js";

export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z0-9]+/g) ?? [];

/** Returns the share of a full answer that is made of distinct right hits. */
export function shareRight(ids: string[], isRight: (id: string) => boolean, available = top): number {
  const wanted = Math.min(top, available);
  return Math.min(new Set(ids.filter(isRight)).size / wanted, 1);
}

/** Whether one insertion, deletion, substitution or swap, at most, turns a into b. */
function oneEditApart(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  const rest = (skipA: number, skipB: number) => a.slice(i + skipA) === b.slice(i + skipB);
  return rest(1, 1) || rest(1, 0) || rest(0, 1) || (a[i] === b[i + 1] && a[i + 1] === b[i] && rest(2, 2));
}

export class TextTrials {
  readonly #holders = new Map<string, Set<Entry>>();
  readonly #words: string[];
  /** Words that occur joined to others, as in "dog's" or "dog-like". Libraries split those differently. */
  readonly #joined = new Set<string>();
  #next = random(2);

  constructor(readonly entries: Entry[]) {
    for (const entry of entries) {
      const text = `${entry.title} ${entry.body}`;
      const compounds = text.split(" ").filter((part) => /\w[^\w]+\w|['_-]/.test(part));
      for (const word of compounds.flatMap(wordsOf)) this.#joined.add(word);
      for (const word of wordsOf(text)) {
        this.#holders.set(word, (this.#holders.get(word) ?? new Set<Entry>()).add(entry));
      }
    }
    this.#words = [...this.#holders.keys()];
  }

  /** Makes trials from a fresh seed, so that they do not depend on which other jobs run. */
  draw<T>(count: number, make: (i: number) => T): T[] {
    this.#next = random(2);
    return Array.from({ length: Math.ceil(count) }, (_, i) => make(i));
  }

  /** Draws words of at least some length from one entry, so frequent words come up as often as in the text. */
  words(count: number, shortest: number): string[] {
    for (;;) {
      const { body } = pick(this.entries, this.#next(this.entries.length));
      const words = [...new Set(body.split(" ").filter((word) => word.length >= shortest && /^[a-z]+$/.test(word)))];
      const first = this.#next(Math.max(words.length - count + 1, 0));
      if (words.length >= count) return words.slice(first, first + count);
    }
  }

  /** Returns a test of whether an entry holds any of the words. */
  holds(words: string[]): (id: string) => boolean {
    return (id) => words.some((word) => this.#holders.get(word)?.has(pick(this.entries, Number(id))));
  }

  /** Counts the entries that hold any of the words, up to a full answer. */
  #holding(words: string[]): number {
    const found = new Set<Entry>();
    for (const word of words) {
      for (const entry of this.#holders.get(word) ?? []) if (found.add(entry).size === top) return top;
    }
    return found.size;
  }

  #vocabulary = (matches: (word: string) => boolean) => this.#words.filter(matches);

  #matching(kind: "keyword" | "prefix" | "fuzzy", text: string, words: string[]): Trial {
    return { query: { kind, text }, grade: ({ ids }) => shareRight(ids, this.holds(words), this.#holding(words)) };
  }

  /** Words of at least four letters leave out the commonest, such as "the" and "of". */
  keyword(shortest: number): Trial {
    const words = this.words(1 + this.#next(4), shortest);
    return this.#matching("keyword", words.join(" "), words);
  }

  prefix(): Trial {
    const text = pick(this.words(1, 5), 0).slice(0, 3 + this.#next(3));
    const completions = this.#vocabulary((word) => word.startsWith(text));
    return this.#matching("prefix", text, completions);
  }

  fuzzy(): Trial {
    const meant = pick(this.words(1, 6), 0);
    const at = this.#next(meant.length);
    const text = `${meant.slice(0, at)}x${meant.slice(at + 1)}`;
    const near = this.#vocabulary((word) => oneEditApart(word, text));
    return this.#matching("fuzzy", text, near);
  }

  /** Returns a word that is never joined and starts no other, so that all libraries have the same answer. */
  #unambiguous(): [string, Entry[]] {
    for (;;) {
      const text = pick(this.words(1, 4), 0);
      const alone = !this.#joined.has(text) && this.#vocabulary((word) => word.startsWith(text)).length === 1;
      if (alone) return [text, [...(this.#holders.get(text) ?? [])]];
    }
  }

  facets(): Trial {
    const [text, holders] = this.#unambiguous();
    const least = 1 + this.#next(3);
    const counts: Record<string, number> = {};
    for (const { category, amount } of holders) if (amount >= least) counts[category] = (counts[category] ?? 0) + 1;
    return {
      query: { kind: "facets", text, least },
      grade: ({ facets = {} }) => Number(isDeepStrictEqual({ ...facets }, counts)),
    };
  }

  sort(): Trial {
    const [text, holders] = this.#unambiguous();
    const amounts = holders.map((entry) => entry.amount).sort((a, b) => b - a);
    const amountOf = (id: string) => holders.find((entry) => entry.id === id)?.amount;
    return {
      query: { kind: "sort", text },
      grade: ({ ids }) => Number(isDeepStrictEqual(ids.map(amountOf), amounts.slice(0, top))),
    };
  }
}
