import MiniSearch from "minisearch";
import { top } from "../protocol.js";
import { found, type Start, unsupported } from "./engine.js";

const options = { keyword: {}, prefix: { prefix: true }, fuzzy: { fuzzy: 1 } };

export const start: Start = () => {
  const index = new MiniSearch({ fields: ["title", "body"], storeFields: ["title", "body"] });
  return {
    build: (docs) => index.addAll(docs),
    search(query) {
      if (query.kind !== "keyword" && query.kind !== "prefix" && query.kind !== "fuzzy") return unsupported(query);
      const hits = index.search(query.text, options[query.kind]);
      return found(hits.slice(0, top));
    },
  };
};
