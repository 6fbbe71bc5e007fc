import { loadHnswlib } from "hnswlib-wasm";
import { top } from "../protocol.js";
import { type Start, unsupported } from "./engine.js";

export const start: Start = async ({ dimensions = 0, graph }) => {
  if (!graph) throw new Error("hnswlib needs graph settings.");
  const index = new (await loadHnswlib()).HierarchicalNSW("cosine", dimensions, ""); // no file: nothing is saved
  return {
    build(docs) {
      index.initIndex(docs.length, graph.m, graph.efConstruction, 100);
      for (const { id, vector = [] } of docs) index.addPoint(vector, Number(id), false);
    },
    tune: ({ efSearch = top }) => index.setEfSearch(efSearch),
    search(query) {
      if (query.kind !== "vector") return unsupported(query);
      return { ids: index.searchKnn(query.vector, top, undefined).neighbors.map(String) };
    },
  };
};
