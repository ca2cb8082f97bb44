import type { z } from "zod";
import { using } from "../../../base/closing.ts";
import { type ForeignDatabase, type ForeignOptions, openForeign } from "../../../db/foreign.ts";
import type { ImportRecord, ReadResult } from "../../../features/transfer/import-record.ts";
import { pagesAfter } from "../../../features/transfer/streams.ts";
import { conceptRow, jobRow, tripleRow, usageRow } from "./rows.ts";

/** Each table, and columns that it has had in every version. Vectors name no model, and so are made anew. */
const TABLES = {
  processing_jobs: ["id", "text", "status", "created_at"],
  knowledge_triples: ["id", "subject", "predicate", "object", "type", "created_at"],
  concept_nodes: ["id", "concept", "abstraction_level", "source", "created_at"],
  conceptualization_relationships: ["id", "source_element", "concept", "source", "created_at"],
  token_usage: ["id", "operation_type", "input_tokens", "created_at"],
};
type OldTable = keyof typeof TABLES;

/** What to read of one table. `select` gives a `row` of JSON for each `t`. */
interface TableRead {
  table: OldTable;
  select: string;
  schema: z.ZodType<ImportRecord>;
  rowsARead?: number;
}

/** The tables of `kg-memory-mcp`, as they were when it was opened. */
export interface OldTables {
  db: ForeignDatabase;
  names: Map<OldTable, string>;
}

/** Opens them for as long as `work` takes. It gets nothing if the database lacks the triples. */
export function usingTables<T>(
  url: string,
  options: ForeignOptions,
  work: (old?: OldTables) => Promise<T>,
): Promise<T> {
  return using(openForeign(url, { ...options, onlySchema: true }), async (db) => {
    const names = new Map<OldTable, string>();
    for (const table of Object.keys(TABLES) as OldTable[]) {
      const name = await db.table(table, TABLES[table]);
      if (name) names.set(table, name);
    }
    return work(names.has("knowledge_triples") ? { db, names } : undefined);
  });
}

/** Changes when rows come or go, and stays the same through a dump and restore. */
export async function fingerprintOf(old: OldTables): Promise<string> {
  const sums = [];
  for (const name of old.names.values())
    sums.push(await old.db.all(`select count(*), sum(hashtext(id::text)) from ${name}`));
  return JSON.stringify(sums);
}

/** How many rows a table has, and about how many bytes `readTables` goes through. */
export async function measureTables(
  old: OldTables,
): Promise<{ rows: Partial<Record<OldTable, number>>; size: number }> {
  const measured = { rows: {} as Partial<Record<OldTable, number>>, size: 0 };
  for (const { table, select } of await passesOver(old)) {
    const sql = `select count(*) as rows, sum(length(row::text)) as size from (${select}) as pass`;
    const [found] = await old.db.all<{ rows: string; size: string | null }>(sql);
    measured.rows[table] = Number(found?.rows);
    measured.size += Number(found?.size);
  }
  return measured;
}

/** Table by table, oldest first. A row's place in its table is shown as its line. */
export async function* readTables(old: OldTables): AsyncGenerator<ReadResult> {
  let [line, bytes] = [0, 0];
  for (const { table, select, schema, rowsARead = 1000 } of await passesOver(old)) {
    await old.db.all(
      `declare pass no scroll cursor for select row::text from (${select} order by t.created_at, t.id) as pass`,
    );
    const before = line;
    for await (const rows of pagesAfter(() => old.db.all<{ row: string }>(`fetch ${rowsARead} from pass`))) {
      for (const { row } of rows) {
        bytes += row.length;
        const position = { line: ++line, shownLine: line - before, file: table, bytes };
        const { data, error } = schema.safeParse(JSON.parse(row));
        const column = error?.issues[0]?.path.join(".");
        yield data ? { ...position, record: data } : { ...position, problem: problemWith(table, column) };
      }
    }
    await old.db.all("close pass");
  }
}

async function passesOver(old: OldTables): Promise<TableRead[]> {
  const nameOf = (table: OldTable): string | undefined => old.names.get(table);
  const whole = (table: OldTable): string => `select to_jsonb(t) as row from ${nameOf(table)} t`;
  const jobs = nameOf("processing_jobs");
  // A child repeats its parent's text. One whose parent is gone stands for itself.
  const families = `
      select to_jsonb(t) || jsonb_build_object('children', family.children) as row from ${jobs} t left join (
        select parent_job_id, jsonb_agg(to_jsonb(c) - 'text' order by created_at) as children from ${jobs} c
        where parent_job_id is not null group by parent_job_id
      ) family on family.parent_job_id = t.id
      where not exists (select from ${jobs} parent where parent.id = t.parent_job_id)`;
  // A link's foreign keys are null, so its concept is found by name.
  const links = `
      select coalesce((
        select to_jsonb(n) from ${nameOf("concept_nodes")} n where n.concept = t.concept
        order by n.source = t.source desc, n.id limit 1
      ), '{}') || jsonb_build_object('element', t.source_element) as row
      from ${nameOf("conceptualization_relationships")} t`;
  const staged = await old.db.table("processing_jobs", ["parent_job_id"]);
  const passes: TableRead[] = [
    { table: "processing_jobs", select: staged ? families : whole("processing_jobs"), schema: jobRow, rowsARead: 20 },
    { table: "knowledge_triples", select: whole("knowledge_triples"), schema: tripleRow },
    { table: "concept_nodes", select: whole("concept_nodes"), schema: conceptRow },
    { table: "conceptualization_relationships", select: links, schema: conceptRow },
    { table: "token_usage", select: whole("token_usage"), schema: usageRow },
  ];
  return passes.filter(({ table, select }) => nameOf(table) && (select !== links || nameOf("concept_nodes")));
}

function problemWith(table: OldTable, column: string | undefined): string {
  if (table === "conceptualization_relationships" && column === "id") return "no concept has the name that it links to";
  return `its ${column} is blank or cannot be read`;
}
