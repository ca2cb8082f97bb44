import { distinct } from "../../base/lists.ts";
import { count, excerpt, quoted, some, squeeze } from "../../base/text.ts";
import { changesById, reversalOf, rootOf, withAllBatches } from "../../graph/journal.ts";
import type { Change, Entity, Fact, Source, Table } from "../../graph/schema.ts";
import { type Surroundings, type Version, type VersionedTable, versionedTables } from "../../graph/table.ts";
import type { View } from "../../graph/view.ts";
import type { Tally } from "../../graph/writer.ts";
import { statedThen } from "../tables.ts";
import { surroundings } from "./differences.ts";
import { disclosed } from "./disclosure.ts";

export const COUNTED = { entities: "entity", facts: "fact", passages: "passage" } as const;
const EXAMPLES = 3;

/** What a change did, in a line. The journal holds no content, so this is read from the rows each time. */
export async function summarize(view: View, change: Change): Promise<string> {
  const tallies = (await withAllBatches(view, [change])).map((batch) => JSON.parse(batch.tally) as Tally);
  const touched = (table: string): boolean => tallies.some((tally) => tally[table as Table]);
  const tables = versionedTables(view.session).filter(
    ({ name, summary }) => touched(name) && !summary?.unless?.some(touched),
  );
  const clauses = (["added", "edited", "removed"] as const).flatMap((verb) => {
    const amounts = tables.flatMap(({ name, summary }) => {
      const total = tallies.reduce((sum, tally) => sum + (tally[name]?.[verb] ?? 0), 0);
      return summary && total > 0 ? count(total, summary.noun) : [];
    });
    return amounts.length > 0 ? `${verb} ${amounts.join(", ")}` : [];
  });
  const targets = distinct((await changesById(view, reversalOf(change)?.targets ?? [])).map(rootOf));
  const undid =
    targets.length > 0
      ? ` of ${some(
          targets.map((id) => view.publicId("change", id)),
          5,
        )}`
      : "";
  const examples = await examplesOf(view, change.id, tables);
  const effect = clauses.join("; ") || (tallies.some((tally) => tally.evidence) ? "changed evidence" : "changed links");
  return `${change.operation}${undid} ${effect}${examples.length > 0 ? `: ${examples.join(", ")}` : ""}`;
}

interface Sample<Row> {
  rows: Row[];
  /** The versions that the change closed. */
  closed: Row[];
  around: Surroundings;
}

/** The first rows that the change touched, as it left them. Adding 0 keeps the planner off the id index. */
async function sample<Row extends Version>(
  view: View,
  change: number,
  table: VersionedTable | undefined,
): Promise<Sample<Row> | undefined> {
  if (!table) return undefined;
  const versions = view
    .versions(table.name)
    .orderBy((eb) => eb("id", "+", 0))
    .limit(EXAMPLES);
  const added = await disclosed(view, table, await versions.where("added_in", "=", change).execute());
  const closed = await disclosed(view, table, await versions.where("removed_in", "=", change).execute());
  const rows = [...added, ...closed.filter((old) => !added.some((row) => row.id === old.id))];
  return { rows, closed, around: (await surroundings(view, table, rows))(change) } as Sample<Row>;
}

/** Sources, entities that no fact names, facts, then what other tables offer. */
async function examplesOf(view: View, change: number, tables: VersionedTable[]): Promise<string[]> {
  const of = <Row extends Version>(name: Table): Promise<Sample<Row> | undefined> =>
    sample<Row>(
      view,
      change,
      tables.find((table) => table.name === name),
    );
  const [sources, entities, facts] = [
    await of<Source>("sources"),
    await of<Entity>("entities"),
    await of<Fact>("facts"),
  ];
  function named({ id, name, hidden }: Entity): string[] {
    const was = entities?.closed.find((old) => old.id === id)?.name ?? name;
    return was !== name ? [`${was} to ${name}`] : facts?.around.name(id) || hidden ? [] : [name];
  }
  const examples = [
    ...(sources?.rows.map(({ name }) => name) ?? []),
    ...(entities?.rows.flatMap(named) ?? []),
    ...(facts?.rows.map((fact) => statedThen(fact, facts.around)) ?? []),
  ];
  for (const table of tables) {
    const { example, secondary } = table.summary ?? {};
    if (!example || (secondary && examples.length > 0)) continue;
    const found = await sample(view, change, table);
    examples.push(...(found?.rows.map((row) => example(row, found.around)) ?? []));
  }
  return distinct(examples)
    .slice(0, EXAMPLES)
    .map((text) => quoted(squeeze(excerpt(text, 200))));
}
