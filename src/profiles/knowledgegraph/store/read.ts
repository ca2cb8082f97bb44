import { createHash } from "node:crypto";
import { using } from "../../../base/closing.ts";
import { byText } from "../../../base/lists.ts";
import { isPostgresUrl } from "../../../base/paths.ts";
import { type ForeignDatabase, type ForeignOptions, openForeign } from "../../../db/foreign.ts";
import { stampOfFiles } from "../../../db/sqlite/foreign.ts";
import type { ImportRecord, ReadResult } from "../../../features/transfer/import-record.ts";
import { unwrap } from "../../../ops/arguments.ts";

const ROWS_A_READ = 1000;
const RELATION = ["from_entity", "to_entity", "relation_type"] as const;

type Row = Record<string, string>;

/** A list column. What is there but is no list of strings is kept as text, so that nothing is lost. */
function listOf(column: string | null | undefined): string[] {
  if (!column) return [];
  const value = unwrap(column);
  const items = [value].flat().filter((item) => item !== null);
  return items.map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
}

/** The two tables of `knowledgegraph-mcp`, in SQLite or PostgreSQL, as they were when it was opened. */
export class KnowledgeGraphStore {
  readonly #db: ForeignDatabase;
  readonly #entities: string;
  readonly #relations: string;

  private constructor(db: ForeignDatabase, entities: string, relations: string) {
    this.#db = db;
    this.#entities = entities;
    this.#relations = relations;
  }

  /** Opens one for as long as `work` takes. It gets nothing if the database lacks those tables. */
  static using<T>(
    location: string,
    options: ForeignOptions,
    work: (store: KnowledgeGraphStore | undefined) => Promise<T>,
  ): Promise<T> {
    return using(openForeign(location, options), async (db) => {
      const entities = await db.table("entities", ["project", "name", "entity_type", "observations", "tags"]);
      const relations = await db.table("relations", ["project", ...RELATION]);
      return work(entities && relations ? new KnowledgeGraphStore(db, entities, relations) : undefined);
    });
  }

  /** Cheap, and changes whenever the content does, though not only then. */
  static stamp(location: string, options: ForeignOptions): Promise<string> {
    if (!isPostgresUrl(location)) return stampOfFiles(location);
    return KnowledgeGraphStore.using(location, options, async (store) => {
      if (!store) return "none";
      const versions = (table: string): string => `select count(*), sum(xmin::text::bigint) from ${table}`;
      const rows = await store.#db.all(`${versions(store.#entities)} union all ${versions(store.#relations)}`);
      return JSON.stringify(rows);
    });
  }

  async projects(): Promise<string[]> {
    const sql = `select project from ${this.#entities} union select project from ${this.#relations}`;
    return (await this.#db.all<{ project: string }>(sql)).map(({ project }) => project).sort(byText);
  }

  /** By content alone, since the original gives a project's rows new ids and times on every write. */
  async measure(project: string): Promise<{ fingerprint: string; size: number }> {
    const hash = createHash("sha256");
    let size = 0;
    for await (const record of this.#records(project)) {
      const text = JSON.stringify(record);
      hash.update(text);
      size += text.length;
    }
    return { fingerprint: hash.digest("base64url"), size };
  }

  /** Entities by name, then relations. A record's place in that order stands for its line. */
  async *read(project: string): AsyncGenerator<ReadResult> {
    let [line, bytes] = [0, 0];
    for await (const record of this.#records(project)) {
      bytes += JSON.stringify(record).length;
      yield { line: ++line, bytes, record };
    }
  }

  async *#records(project: string): AsyncGenerator<ImportRecord> {
    const columns = "name, entity_type, cast(observations as text) as observations, cast(tags as text) as tags";
    for await (const row of this.#rows(this.#entities, columns, ["name"], project)) {
      const { name = "", entity_type: type, observations, tags } = row;
      yield { kind: "entity", name, type, observations: listOf(observations), tags: listOf(tags) };
    }
    for await (const row of this.#rows(this.#relations, RELATION.join(), RELATION, project)) {
      const { from_entity: from = "", to_entity: to = "", relation_type: relation = "" } = row;
      yield { kind: "relation", from, relation, to };
    }
  }

  async *#rows(table: string, columns: string, key: readonly string[], project: string): AsyncGenerator<Row> {
    let after: unknown[] = [];
    for (;;) {
      const beyond = after.length > 0 ? `and (${key.join()}) > (${key.map(() => "?").join()})` : "";
      const sql = `select ${columns} from ${table} where project = ? ${beyond} order by ${key.join()} limit ${ROWS_A_READ}`;
      const rows = await this.#db.all<Row>(sql, [project, ...after]);
      yield* rows;
      if (rows.length < ROWS_A_READ) return;
      after = key.map((column) => rows.at(-1)?.[column]);
    }
  }
}
