import { Document } from "flexsearch";
import { top } from "../protocol.js";
import { found, type Start, unsupported } from "./engine.js";

export const start: Start = ({ prefixes }) => {
  const index = new Document<{ id: number; title: string; body: string }>({
    tokenize: prefixes ? "forward" : "strict",
    encoder: { dedupe: false }, // by default "good" matches "god"
    document: { id: "id", index: ["title", "body"], store: true },
  });
  return {
    build(docs) {
      // Its manual recommends numbers as ids, for speed and memory.
      for (const { id, title = "", body = "" } of docs) index.add({ id: Number(id), title, body });
    },
    search(query) {
      if (query.kind !== "keyword" && query.kind !== "prefix") return unsupported(query);
      const hits = index.search(query.text, { limit: top, suggest: true, enrich: true, merge: true });
      return found(hits.slice(0, top).map((hit) => hit.doc ?? hit));
    },
  };
};
