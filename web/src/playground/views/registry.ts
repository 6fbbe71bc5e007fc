// The page's views, in the order of their tabs. Each has a folder here, and one line below.
import type { ComponentType } from "preact";
import type { Current, State } from "../state.js";
import { lazy } from "./lazy.js";
import QueryView from "./query/view.js";

/** A view is drawn again at every change of the state, and only once there is an index on screen. */
export interface ViewProps {
  state: State;
  current: Current;
}

export interface View {
  /** Its name in the URL's fragment. */
  id: string;
  title: string;
  Body: ComponentType<ViewProps>;
}

export const views: [View, ...View[]] = [
  { id: "query", title: "Query", Body: QueryView },
  { id: "data", title: "Data", Body: lazy(() => import("./data/view.js")) },
  { id: "schema", title: "Schema", Body: lazy(() => import("./schema/view.js")) },
  { id: "advice", title: "Advice", Body: lazy(() => import("./advice/view.js")) },
  { id: "cost", title: "Scale and cost", Body: lazy(() => import("./cost/view.js")) },
  { id: "traffic", title: "Traffic", Body: lazy(() => import("./traffic/view.js")) },
  { id: "indexers", title: "Indexers", Body: lazy(() => import("./indexers/view.js")) },
];

export const viewNamed = (id: string): View => views.find((view) => view.id === id) ?? views[0];
