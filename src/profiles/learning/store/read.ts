import { createHash } from "node:crypto";
import { using } from "../../../base/closing.ts";
import { groupBy } from "../../../base/lists.ts";
import { type ForeignDatabase, openForeign } from "../../../db/foreign.ts";
import type { ReadResult, StoreItem } from "../../../features/transfer/import-record.ts";
import { edgeRow, type LearningRecord, nodeRow, type OldConcept, reviewRow } from "./rows.ts";

const ROWS_A_READ = 500;

type Row = Record<string, unknown> & { place: number };

/** The three tables of `knowledge-graph-mcp`, as they were when its file was opened. */
export class LearningStore {
  readonly #db: ForeignDatabase;
  readonly #hasHistory: boolean;

  private constructor(db: ForeignDatabase, hasHistory: boolean) {
    this.#db = db;
    this.#hasHistory = hasHistory;
  }

  /** Opens one for as long as `work` takes. It gets nothing if the file lacks those tables. */
  static using<T>(path: string, work: (store: LearningStore | undefined) => Promise<T>): Promise<T> {
    return using(openForeign(path), async (db) => {
      const nodes = await db.table("nodes", ["id", "concept", "mastery_level"]);
      const edges = await db.table("edges", ["source_id", "target_id", "relation_type"]);
      const history = await db.table("review_history", ["node_id"]);
      return work(nodes && edges ? new LearningStore(db, history !== undefined) : undefined);
    });
  }

  /** By the rows as they are stored, so that it is the same in any time zone. The size is in concepts and edges. */
  async measure(): Promise<{ fingerprint: string; size: number }> {
    const hash = createHash("sha256");
    let size = 0;
    for (const table of ["nodes", "edges", ...(this.#hasHistory ? ["review_history"] : [])]) {
      for await (const rows of this.#pages(table)) {
        hash.update(JSON.stringify(rows, (_, value) => (typeof value === "bigint" ? String(value) : value)));
        if (table !== "review_history") size += rows.length;
      }
    }
    return { fingerprint: hash.digest("base64url"), size };
  }

  /** Concepts with their reviews, then edges, in creation order. A table and a rowid stand for a file and a line. */
  async *read(): AsyncGenerator<ReadResult> {
    let line = 0;
    const concepts = new Map<string, OldConcept>();
    for (const part of [this.#topics(concepts), this.#links(concepts), this.#strays()]) {
      for await (const found of part) yield { ...found, line: ++line, bytes: line };
    }
  }

  async *#topics(concepts: Map<string, OldConcept>): AsyncGenerator<StoreItem<LearningRecord>> {
    const names = new Set<string>();
    for await (const rows of this.#pages("nodes")) {
      const logs = groupBy(await this.#reviewsOf(rows), (review) => review.node_id);
      for (const row of rows) {
        const at = { file: "nodes", shownLine: row.place };
        const node = nodeRow.safeParse(row).data;
        if (!node) {
          yield { ...at, problem: "its id or concept is not text" };
          continue;
        }
        const { id, concept, created_at } = node;
        const name = names.has(concept) ? `${concept} (${id})` : concept;
        names.add(name);
        concepts.set(id, { id, concept, name, created_at });
        const reviews = (logs.get(id) ?? []).map((review) => reviewRow.parse(review));
        const size = 4 + reviews.length + node.misconceptions.length;
        yield { ...at, record: { kind: "custom", rows: size, node: { ...node, name }, reviews } };
      }
    }
  }

  async #reviewsOf(nodes: Row[]): Promise<Row[]> {
    if (!this.#hasHistory) return [];
    const ids = "select id from nodes where rowid between ? and ?";
    const range = [nodes[0]?.place, nodes.at(-1)?.place];
    return this.#db.all<Row>(`select * from review_history where node_id in (${ids}) order by rowid`, range);
  }

  async *#links(concepts: Map<string, OldConcept>): AsyncGenerator<StoreItem<LearningRecord>> {
    for await (const rows of this.#pages("edges")) {
      for (const row of rows) {
        const at = { file: "edges", shownLine: row.place };
        const edge = edgeRow.safeParse(row).data;
        const [from, to] = edge ? [concepts.get(edge.source_id), concepts.get(edge.target_id)] : [];
        if (edge && from && to) yield { ...at, record: { kind: "custom", rows: 1, edge, from, to } };
        else yield { ...at, problem: edge ? "one of its ends is not in nodes" : "an end or its type is not text" };
      }
    }
  }

  /** A program that leaves foreign keys off may have deleted a concept and not its reviews. */
  async *#strays(): AsyncGenerator<StoreItem<LearningRecord>> {
    if (!this.#hasHistory) return;
    const lost = "not exists (select 1 from nodes where nodes.id = node_id)";
    for (const { place } of await this.#db.all<Row>(`select rowid as place from review_history where ${lost}`))
      yield { file: "review_history", shownLine: place, problem: "its concept is not in nodes" };
  }

  async *#pages(table: string): AsyncGenerator<Row[]> {
    const sql = `select rowid as place, * from ${table} where rowid > ? order by rowid limit ${ROWS_A_READ}`;
    for (let after = Number.MIN_SAFE_INTEGER; ; ) {
      const rows = await this.#db.all<Row>(sql, [after]);
      const last = rows.at(-1);
      if (!last) return;
      yield rows;
      after = last.place;
    }
  }
}
