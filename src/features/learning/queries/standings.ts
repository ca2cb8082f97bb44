import { sql } from "kysely";
import { digest } from "../../../base/text.ts";
import { defineTable, integer, opaque, type RowOf, type RowsOf, real } from "../../../db/table.ts";
import type { View } from "../../../graph/view.ts";

// A derived index of what each student could study next. The rows under BLANK are those of a student who has done
// nothing. A student's own rows override them, and once those are many the rest are copied, so that no search has to
// pass over much. Students and domains are held as digests, so there is no text to erase.

const standings = defineTable({
  name: "standings",
  holds: "derived",
  columns: {
    project_id: integer(),
    student: opaque(),
    entity_id: integer(),
    domain: opaque().nullable(),
    /** How many topics have it as a direct prerequisite. */
    blocks: integer(),
    mastery: real(),
    /** The rest are 0 or 1. */
    started: integer(),
    gap: integer(),
    ready: integer(),
  },
  key: ["project_id", "student", "entity_id"],
  withoutRowid: true,
  indexes: {
    standings_gaps: "(project_id, student, blocks DESC, entity_id) WHERE gap = 1",
    standings_ready: "(project_id, student, mastery, entity_id) WHERE ready = 1",
    standings_next: "(project_id, student, started, blocks DESC, entity_id) WHERE ready = 1",
  },
});
export type StudyRank = RowOf<typeof standings.columns>;

export const standingTables = [
  standings,
  // `complete` is 1 once the student has a row for every topic.
  defineTable({
    name: "standing_students",
    holds: "derived",
    columns: { project_id: integer(), student: opaque(), complete: integer() },
    key: ["project_id", "student"],
    withoutRowid: true,
  }),
];

declare module "../../../db/database.ts" {
  interface Tables extends RowsOf<typeof standingTables> {}
}

export const BLANK = "";
/** A prerequisite with less mastery than this is a gap. */
export const WEAK = 0.6;
export const keyOf = (text: string): string => digest(text, 16);

/** Each has its index. */
const RANKINGS = {
  gaps: { where: { gap: 1 }, order: ["blocks", "desc"] },
  ready: { where: { ready: 1 }, order: ["mastery", "asc"] },
  begun: { where: { ready: 1, started: 1 }, order: ["blocks", "desc"] },
  fresh: { where: { ready: 1, started: 0 }, order: ["blocks", "desc"] },
} as const;

export function standingsOf({ session, project }: View, key: string) {
  return session.sql
    .selectFrom("standings")
    .selectAll()
    .where("project_id", "=", project.id)
    .where("student", "=", key);
}

/** Keeps the blank rows for which a student has none. */
export const notOverridden = (key: string) =>
  sql<boolean>`(select 1 from standings own where own.project_id = standings.project_id
    and own.student = ${key} and own.entity_id = standings.entity_id) is null`;

/** Absent for a student of whom nothing was ever recorded. */
function enrolment({ session, project }: View, student: string): Promise<{ complete: number } | undefined> {
  const rows = session.sql.selectFrom("standing_students").select("complete").where("project_id", "=", project.id);
  return rows.where("student", "=", keyOf(student)).executeTakeFirst();
}

/** The entity ids at the head of one ranking. */
export async function ranked(
  view: View,
  ranking: keyof typeof RANKINGS,
  { student, domain, limit }: { student: string; domain?: string; limit?: number },
): Promise<number[]> {
  const { where, order } = RANKINGS[ranking];
  const [column, direction] = order;
  const key = keyOf(student);
  function head(of: string) {
    let query = standingsOf(view, of).orderBy(column, direction).orderBy("entity_id");
    // As literals, or a partial index would not be used.
    for (const [flag, value] of Object.entries(where)) query = query.where(flag as "gap", "=", sql.lit(value));
    if (domain) query = query.where("domain", "=", keyOf(domain));
    return limit === undefined ? query : query.limit(limit);
  }
  const known = await enrolment(view, student);
  const own = known ? await head(key).execute() : [];
  const blank = known?.complete ? [] : await head(BLANK).where(notOverridden(key)).execute();
  const sign = direction === "asc" ? 1 : -1;
  return [...own, ...blank]
    .sort((a, b) => sign * (a[column] - b[column]) || a.entity_id - b.entity_id)
    .slice(0, limit)
    .map((row) => row.entity_id);
}

/** How many topics have each of these as a direct prerequisite. */
export async function blocksOf(view: View, ids: readonly number[]): Promise<Map<number, number>> {
  const rows = await standingsOf(view, BLANK).where("entity_id", "in", ids).execute();
  return new Map(rows.map((row) => [row.entity_id, row.blocks]));
}
