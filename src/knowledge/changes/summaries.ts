import { distinct } from "../../base/lists.ts";
import { clip, count, quoted, some, squeeze } from "../../base/text.ts";
import { changesById, reversalOf, rootOf, withAllBatches } from "../../graph/journal.ts";
import type { Change, Entity, Fact, Table, Versioned } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Tally } from "../../graph/writer.ts";
import { sentence } from "../facts/present.ts";
import { SAY_STUDY } from "./study-rows.ts";

export const COUNTED = { entities: "entity", facts: "fact", passages: "passage" } as const;
/** Proposals are only counted: no read may show their words. */
const SUMMED = { ...COUNTED, concepts: "concept", proposals: "proposal", rejections: "rejection" };
const STUDIED = {
  topics: "topic",
  reviews: "study record",
  misconceptions: "misconception",
  study_settings: "study setting",
};
const EXAMPLES = 3;

/** What a change did, in a line. The journal holds no content, so this is read from the rows each time. */
export async function summarize(view: View, change: Change): Promise<string> {
  const tallies = (await withAllBatches(view, [change])).map((batch) => JSON.parse(batch.tally) as Tally);
  const touched = (table: Table): boolean => tallies.some((tally) => tally[table]);
  // Progress moves with every record, so it is worth a mention only by itself.
  const nouns = {
    ...SUMMED,
    ...STUDIED,
    variables: "variable",
    ...(!touched("entities") && !touched("facts") && !touched("variables") && { skill_nodes: "node" }),
    ...(!touched("reviews") && !touched("misconceptions") && { progress: "schedule" }),
  };
  const clauses = (["added", "edited", "removed"] as const).flatMap((verb) => {
    const amounts = Object.entries(nouns).flatMap(([table, noun]) => {
      const total = tallies.reduce((sum, tally) => sum + (tally[table as Table]?.[verb] ?? 0), 0);
      return total > 0 ? count(total, noun) : [];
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
  const examples = await examplesOf(view, change.id, touched);
  const effect = clauses.join("; ") || (tallies.some((tally) => tally.evidence) ? "changed evidence" : "changed links");
  return `${change.operation}${undid} ${effect}${examples.length > 0 ? `: ${examples.join(", ")}` : ""}`;
}

async function examplesOf(view: View, change: number, touched: (table: Table) => boolean): Promise<string[]> {
  /** The first rows that the change touched, as it left and found them. Adding 0 keeps the planner off the id index. */
  async function sample<T extends Table>(table: T): Promise<{ row: Versioned[T]; was?: Versioned[T] }[]> {
    const versions = view
      .versions(table as "facts")
      .orderBy((eb) => eb("id", "+", 0))
      .limit(EXAMPLES);
    const added = await versions.where("added_in", "=", change).execute();
    const closed = await versions.where("removed_in", "=", change).execute();
    const gone = closed.filter((old) => !added.some((row) => row.id === old.id)).map((row) => ({ row }));
    const left = added.map((row) => ({ row, was: closed.find((old) => old.id === row.id) }));
    return [...left, ...gone] as { row: Versioned[T]; was?: Versioned[T] }[];
  }
  const facts = (await sample("facts")).map(({ row }) => row);
  const names = await namesAt(
    view,
    facts.flatMap((fact) => [fact.subject_id, fact.object_id]),
    change,
  );
  const say = ({ subject_id, text, predicate, object_id }: Fact): string =>
    sentence({
      about: names.get(subject_id) ?? "",
      text: text ?? undefined,
      relation: predicate ?? "",
      to: names.get(object_id ?? 0),
    });
  const name = ({ row, was }: { row: Entity; was?: Entity }): string[] =>
    was && was.name !== row.name ? [`${was.name} to ${row.name}`] : names.has(row.id) || row.hidden ? [] : [row.name];
  const sources = (await sample("sources")).map(({ row }) => row.name);
  const examples = [...sources, ...(await sample("entities")).flatMap(name), ...facts.map(say)];
  for (const table of (Object.keys(STUDIED) as (keyof typeof STUDIED)[]).filter(touched)) {
    if (table === "topics" && examples.length > 0) continue;
    const rows = (await sample(table as "reviews")).map(({ row }) => row);
    const topics = await namesAt(
      view,
      rows.map((row) => row.entity_id),
      change,
    );
    examples.push(...rows.map((row) => SAY_STUDY[table as "reviews"](row, topics.get(row.entity_id) ?? "")[0]));
  }
  for (const table of (["variables", "skill_nodes"] as const).filter(touched)) {
    if (examples.length > 0) break;
    const rows = (await sample(table)).map(({ row }) => row);
    const nodes = await namesAt(
      view,
      rows.map((row) => row.entity_id),
      change,
    );
    examples.push(...rows.map((row) => `${nodes.get(row.entity_id)}${"name" in row ? `: ${row.name}` : ""}`));
  }
  return distinct(examples)
    .slice(0, EXAMPLES)
    .map((text) => quoted(squeeze(clip(text, 200))));
}

/** What some entities were called when the change was made. */
async function namesAt(view: View, ids: (number | null)[], change: number): Promise<Map<number, string>> {
  const versions = await view.versions("entities").where("id", "in", distinct(ids)).execute();
  const then = versions.filter((version) => version.added_in <= change).sort((a, b) => a.added_in - b.added_in);
  return new Map(then.map(({ id, name }) => [id, name]));
}
