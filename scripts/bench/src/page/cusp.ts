// Cusp as a user calls it: the built cusp.js, Azure's requests, metered and parsed responses.
import { answerOf, Client, indexPath, searchBody } from "../azure.js";
import type { Setup } from "../protocol.js";
import type { Start } from "./engine.js";

export const start: Start = async (setup) => {
  const client = await Client.open(`${location.origin}/cusp.js`, false);
  const tune = ({ definition }: Setup) => client.send("PUT", indexPath, definition);
  await tune(setup);
  return {
    tune,
    build: (docs) => client.write(docs),
    search: (query) => client.search(searchBody(query)).then(answerOf),
  };
};
