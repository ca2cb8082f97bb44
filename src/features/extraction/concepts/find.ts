import { type RawBuilder, sql } from "kysely";
import { distinct } from "../../../base/lists.ts";
import { iso } from "../../../base/time.ts";
import type { Rows, View } from "../../../graph/view.ts";
import type { Level } from "../extractor.ts";
import { formsOf } from "./labels.ts";

/** Stands in where an extractor gave none. */
const USUAL_CONFIDENCE = "0.8";

interface FoundConcept {
  id: string;
  created_at: string;
  updated_at: string;
  concept: string;
  abstraction_level: Level;
  confidence: string;
  source: string;
  source_type: string;
  extracted_at: string;
}

interface ConceptQuery {
  containing: string;
  level?: Level;
  limit: number;
}

/** The concepts whose name contains some text, ignoring case and number: the shortest names first, then the newest. */
export async function findConcepts(view: View, query: ConceptQuery): Promise<FoundConcept[]> {
  const records = await (await matching(view, query)).orderBy("id", "desc").execute();
  return records.map((record) => ({
    id: record.outside_id ?? `k${record.id}${view.project.tag}`,
    created_at: iso(record.created_at),
    updated_at: iso(record.updated_at),
    concept: record.label,
    abstraction_level: record.level,
    confidence: record.confidence ?? USUAL_CONFIDENCE,
    source: record.source,
    source_type: record.source_type,
    extracted_at: iso(record.extracted_at),
  }));
}

/** The entities of such concepts, in the same order, as `factsUnderConcepts` takes them. */
export async function findConceptEntities(view: View, query: ConceptQuery): Promise<number[]> {
  const rows = await (await matching(view, query))
    .clearSelect()
    .clearOrderBy()
    .select("concept_id")
    .groupBy("concept_id")
    .orderBy(sql`min(length(folded))`)
    .orderBy("concept_id", "desc")
    .execute();
  return rows.map((row) => row.concept_id);
}

async function matching(view: View, { containing, level, limit }: ConceptQuery): Promise<Rows<"concepts">> {
  const { session, project } = view;
  const [text = "", ...others] = formsOf(containing);
  let rows = view.open("concepts");
  // Nothing narrows a search for the empty text.
  if (containing) {
    const ids: number[][] = [];
    for (const form of [text, ...others]) ids.push(await session.substrings.candidates(project.id, form.toLowerCase()));
    // Unlike a pattern, this has no wildcards and no limit on its length.
    const has = (part: string): RawBuilder<boolean> =>
      sql`replace(' ' || folded || ' ', ${part}, '') <> ' ' || folded || ' '`;
    // Another form counts only as a whole word: "cats" finds "cat", but not "education".
    rows = rows
      .where("id", "in", distinct(ids.flat()))
      .where((eb) => eb.or([has(text), ...others.map((form) => has(` ${form} `))]));
  }
  return (level ? rows.where("level", "=", level) : rows).orderBy(sql`length(folded)`).limit(limit);
}

export async function countConcepts(view: View): Promise<Record<Level, number>> {
  const rows = await view
    .open("concepts")
    .clearSelect()
    .select((eb) => ["level" as const, eb.fn.countAll<number>().as("records")])
    .groupBy("level")
    .execute();
  const counts = { HIGH: 0, MEDIUM: 0, LOW: 0 };
  for (const { level, records } of rows) counts[level] = Number(records);
  return counts;
}
