import { sql } from "kysely";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { PairRow } from "../../knowledge/pairs/tables.ts";
import type { Method } from "./compare.ts";

// Whatever writes here must hold the project's lock.

/** The next facts that a method has not compared as they now stand. What meaning has seen, words need not. */
export async function uncompared(view: View, method: Method, most: number): Promise<Fact[]> {
  const { added_in = 0, fact_id = 0 } =
    (await view.session.sql
      .selectFrom("pair_progress")
      .selectAll()
      .where("project_id", "=", view.project.id)
      .where("method", "in", [method, "meaning"])
      .orderBy("added_in", "desc")
      .orderBy("fact_id", "desc")
      .executeTakeFirst()) ?? {};
  return view
    .open("facts")
    .where("added_in", ">=", added_in)
    .where(sql<boolean>`(added_in, id) > (${added_in}, ${fact_id})`)
    .orderBy("added_in")
    .orderBy("id")
    .limit(most)
    .execute();
}

/** Notes that these facts were compared, as far as they are the next that waited. */
export async function noteCompared(view: View, method: Method, facts: readonly Fact[]): Promise<void> {
  const done = new Set(facts.map(({ id, added_in }) => `${id} ${added_in}`));
  const next = await uncompared(view, method, facts.length);
  const gap = next.findIndex(({ id, added_in }) => !done.has(`${id} ${added_in}`));
  const last = (gap < 0 ? next : next.slice(0, gap)).at(-1);
  if (!last) return;
  const row = { project_id: view.project.id, method, added_in: last.added_in, fact_id: last.id };
  await view.session.insert("pair_progress", [row], ["project_id", "method"]);
}

/** A pair stays once it is raised, since someone may have been told of it. */
export function savePairs({ session }: View, pairs: PairRow[]): Promise<void> {
  return session.insert("fact_pairs", pairs, [
    "project_id",
    "older_id",
    "newer_id",
    "older_learned_in",
    "newer_learned_in",
  ]);
}
