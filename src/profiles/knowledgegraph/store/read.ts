import { createHash } from "node:crypto";
import { using } from "../../../base/closing.ts";
import { byText } from "../../../base/lists.ts";
import { isPostgresUrl } from "../../../base/paths.ts";
import { type ForeignDatabase, type ForeignOptions, openForeign } from "../../../db/foreign.ts";
import { stampOfFiles } from "../../../db/sqlite/foreign.ts";
import type { ImportRecord, ReadResult } from "../../../features/transfer/import-record.ts";
import { pagesAfter } from "../../../features/transfer/streams.ts";
import { unwrap } from "../../../ops/arguments.ts";

const ROWS_A_READ = 1000;
const RELATION = ["from_entity", "to_entity", "relation_type"] as const;

type TextRow = Record<string, string>;

/** A list column. What is there but is no list of strings is kept as text, so that nothing is lost. */
function listOf(column: string | null | undefined): string[] {
  if (!column) return [];
  const value = unwrap(column);
  const items = [value].flat().filter((item) => item !== null);
  return items.map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
}

/** The two tables of `knowledgegraph-mcp`, in SQLite or PostgreSQL, as they were when it was opened. */
export interface OldTables {
  db: ForeignDatabase;
  entities: string;
  relations: string;
}

/** Opens them for as long as `work` takes. It gets nothing if the database lacks them. */
export function usingTables<T>(
  location: string,
  options: ForeignOptions,
  work: (old?: OldTables) => Promise<T>,
): Promise<T> {
  return using(openForeign(location, options), async (db) => {
    const entities = await db.table("entities", ["project", "name", "entity_type", "observations", "tags"]);
    const relations = await db.table("relations", ["project", ...RELATION]);
    return work(entities && relations ? { db, entities, relations } : undefined);
  });
}

/** Cheap, and changes whenever the content does, though not only then. */
export function stampOf(location: string, options: ForeignOptions): Promise<string> {
  if (!isPostgresUrl(location)) return stampOfFiles(location);
  return usingTables(location, options, async (old) => {
    if (!old) return "none";
    const versions = (table: string): string => `select count(*), sum(xmin::text::bigint) from ${table}`;
    return JSON.stringify(await old.db.all(`${versions(old.entities)} union all ${versions(old.relations)}`));
  });
}

export async function projectsIn({ db, entities, relations }: OldTables): Promise<string[]> {
  const sql = `select project from ${entities} union select project from ${relations}`;
  return (await db.all<{ project: string }>(sql)).map(({ project }) => project).sort(byText);
}

/** By content alone, since the original gives a project's rows new ids and times on every write. */
export async function measureProject(old: OldTables, project: string): Promise<{ fingerprint: string; size: number }> {
  const hash = createHash("sha256");
  let size = 0;
  for await (const { json, bytes } of readProject(old, project)) {
    hash.update(json);
    size = bytes;
  }
  return { fingerprint: hash.digest("base64url"), size };
}

/** Entities by name, then relations. A record's place in that order stands for its line. */
export async function* readProject(old: OldTables, project: string): AsyncGenerator<ReadResult & { json: string }> {
  let [line, bytes] = [0, 0];
  const placed = (record: ImportRecord): ReadResult & { json: string } => {
    const json = JSON.stringify(record);
    bytes += json.length;
    return { line: ++line, bytes, record, json };
  };
  const pagesOf = (table: string, columns: string, key: readonly string[]): AsyncGenerator<TextRow[]> =>
    pagesAfter<TextRow>((last) => {
      const beyond = last ? `and (${key.join()}) > (${key.map(() => "?").join()})` : "";
      const sql = `select ${columns} from ${table} where project = ? ${beyond} order by ${key.join()} limit ${ROWS_A_READ}`;
      return old.db.all(sql, [project, ...(last ? key.map((column) => last[column]) : [])]);
    });

  const columns = "name, entity_type, cast(observations as text) as observations, cast(tags as text) as tags";
  for await (const rows of pagesOf(old.entities, columns, ["name"]))
    for (const { name = "", entity_type: type, observations, tags } of rows)
      yield placed({ kind: "entity", name, type, observations: listOf(observations), tags: listOf(tags) });
  for await (const rows of pagesOf(old.relations, RELATION.join(), RELATION))
    for (const { from_entity: from = "", to_entity: to = "", relation_type: relation = "" } of rows)
      yield placed({ kind: "relation", from, relation, to });
}
