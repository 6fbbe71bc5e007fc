// The answers of the engine's routes on costs. docs/estimate.md and docs/monitoring.md describe them.
import type { Range, Size } from "../figures/types.js";

export interface Bill {
  usd: Range;
  drivers: { cause: string; usd: Range; share: number }[];
}

export interface Active {
  cu: Range;
  setBy: string;
  basis: string;
}

export interface Dedicated {
  tier: string;
  fits: boolean;
  partitions: number;
  unitsUSD: number;
  replicas: { replicas: number; usd: number; cheaper: boolean }[];
  breakEvenQueriesPerDay: number | null;
}

export interface Cap {
  name: string;
  title: string;
  unit: string;
  used: number;
  limit: number;
  headroom: number;
  fits: boolean;
  documents?: number;
}

export interface Month extends Bill {
  queriesPerDay: number;
  activeShare: number;
  /** How many days the workload's times were taken to cover. */
  loggedDays?: number;
  active: Active;
  day: number[];
  dedicated: Dedicated[];
  curve: { queriesPerDay: number; usd: Range }[];
  caps: Cap[];
}

export interface Estimate {
  documents: number;
  fits: boolean;
  summary: string[];
  assumptions: string[];
  loadUSD: Range;
  month: Month;
  size: Size;
}

export interface Minute {
  start: string;
  requests: number;
  /** Thousandths of a CU. */
  steps: Range;
  activeCU: Range;
  billedCU: Range;
}

export interface Ledger {
  now: string;
  minutes: Minute[];
  months: (Bill & { month: string })[];
  indexes: { name: string; activeUntil?: string; active: Active }[];
}

export interface Figure {
  value: number;
  low: number;
  high: number;
  basis: string;
  note?: string;
}

export type Section = "billing" | "coefficients" | "sizes";

export interface Model extends Record<Section, Record<string, Figure>> {
  region: string;
  regions: Record<string, { cuHour: number; gbMonth: number; source?: string }>;
  meters: Record<string, { usd: number; per: number; unit: string; source?: string }>;
  dedicated: Record<string, { unitHour: number; source?: string }>;
}
