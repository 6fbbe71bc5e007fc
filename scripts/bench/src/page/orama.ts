import { type AnyOrama, create, insertMultiple, type Results, type SearchParams, search } from "@orama/orama";
import { type Doc, top } from "../protocol.js";
import { found, type PageQuery, type Start } from "./engine.js";

const properties = ["title", "body"];

function parameters(query: PageQuery): SearchParams<AnyOrama> {
  if (query.kind === "vector") {
    return { mode: "vector", vector: { property: "vector", value: query.vector }, similarity: query.floor, limit: top };
  }
  // Words always match as prefixes. The option that stops this also requires every word, in one field.
  const words = { term: query.text, properties, limit: top };
  switch (query.kind) {
    case "keyword":
    case "prefix":
      return words;
    case "fuzzy":
      return { ...words, tolerance: 1 };
    case "sort":
      return { ...words, sortBy: { property: "amount", order: "DESC" } };
    case "facets":
      return { ...words, where: { amount: { gte: query.least } }, facets: { category: { limit: 100 } } };
    case "hybrid":
      return { ...words, mode: "hybrid", vector: { property: "vector", value: query.vector }, similarity: query.floor };
  }
}

export const start: Start = ({ text, dimensions }) => {
  const index: AnyOrama = create({
    schema: {
      ...(text && { title: "string", body: "string" }),
      ...(text === "catalog" && { category: "enum", amount: "number" }),
      ...(dimensions && { vector: `vector[${dimensions}]` }),
    } as Record<string, "string">,
    sort: { enabled: text === "catalog", unsortableProperties: properties },
  });
  return {
    // It takes vectors only as plain arrays. No row times its indexing of them.
    build: (docs) =>
      insertMultiple(index, dimensions ? docs.map((doc) => ({ ...doc, vector: [...(doc.vector ?? [])] })) : docs),
    search(query) {
      const results = search(index, parameters(query)) as Results<Doc>; // it is synchronous without plugins
      return { ...found(results.hits.map((hit) => hit.document)), facets: results.facets?.category?.values };
    },
  };
};
