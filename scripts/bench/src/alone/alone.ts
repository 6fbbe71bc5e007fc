// The jobs that have no peer.
import type { Row } from "../report.js";
import type { Chore, Outcome, Scene } from "./chore.js";
import { commandChores } from "./commands.js";
import { libraryChores } from "./library.js";

export const aloneGroups: { title: string; chores: Record<string, Chore> }[] = [
  { title: "cusp.js in Node", chores: libraryChores },
  { title: "The command line and the server", chores: commandChores },
];

export const aloneJobs = aloneGroups.flatMap(({ chores }) => Object.keys(chores));

export async function measureAlone(chores: [job: string, chore: Chore][], scene: Scene): Promise<Row[]> {
  const { dataset, method } = scene;
  const rows = new Map<string, Row>();
  for (const [job, chore] of chores) {
    const common = { job, corpus: dataset.title, size: dataset.size, contender: "Cusp", library: "cusp" } as const;
    function record({ title, value, right, unit = "ms" }: Outcome) {
      const row = rows.get(title) ?? { ...common, title, unit, samples: [], right: 1 };
      row.samples.push(value);
      rows.set(title, { ...row, right: Math.min(row.right, Number(right)) });
    }
    // Each pass of a chore's loop is a round. The first always runs, and slow chores get fewer.
    function* rounds() {
      const until = performance.now() + method.patience / 2;
      for (let round = 0; round < method.rounds && performance.now() < until; round++) yield round;
    }
    await chore({ ...scene, record, rounds }).catch((error) =>
      rows.set(job, { ...common, title: job, unit: "ms", samples: [], right: 0, error: String(error) }),
    );
  }
  return [...rows.values()];
}
