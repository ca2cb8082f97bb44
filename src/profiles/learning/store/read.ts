import { createHash } from "node:crypto";
import { groupBy } from "../../../base/lists.ts";
import type { ForeignDatabase } from "../../../db/foreign.ts";
import type { ReadResult, StoreItem } from "../../../features/transfer/import-record.ts";
import { pagesAfter } from "../../../features/transfer/streams.ts";
import { edgeRow, type LearningRecord, nodeRow, type OldConcept, reviewRow } from "./rows.ts";

const ROWS_A_READ = 500;

type PlacedRow = Record<string, unknown> & { place: number };
type Concepts = Map<string, OldConcept>;
type Items = AsyncGenerator<StoreItem<LearningRecord>>;

/** Whether it has the tables of `knowledge-graph-mcp`. */
export async function isLearningStore(db: ForeignDatabase): Promise<boolean> {
  const nodes = await db.table("nodes", ["id", "concept", "mastery_level"]);
  return Boolean(nodes && (await db.table("edges", ["source_id", "target_id", "relation_type"])));
}

const hasHistory = async (db: ForeignDatabase): Promise<boolean> =>
  Boolean(await db.table("review_history", ["node_id"]));

/** By the rows as they are stored, so that it is the same in any time zone. The size is in concepts and edges. */
export async function measureStore(db: ForeignDatabase): Promise<{ fingerprint: string; size: number }> {
  const hash = createHash("sha256");
  let size = 0;
  for (const table of ["nodes", "edges", ...((await hasHistory(db)) ? ["review_history"] : [])]) {
    for await (const rows of pagesOf(db, table)) {
      hash.update(JSON.stringify(rows, (_, value) => (typeof value === "bigint" ? String(value) : value)));
      if (table !== "review_history") size += rows.length;
    }
  }
  return { fingerprint: hash.digest("base64url"), size };
}

/** Concepts with their reviews, then edges, in creation order. A table and a rowid stand for a file and a line. */
export async function* readStore(db: ForeignDatabase): AsyncGenerator<ReadResult> {
  let line = 0;
  const concepts = new Map<string, OldConcept>();
  for (const part of [topics(db, concepts), links(db, concepts), strays(db)]) {
    for await (const found of part) yield { ...found, line: ++line, bytes: line };
  }
}

async function* topics(db: ForeignDatabase, concepts: Concepts): Items {
  const names = new Set<string>();
  const logged = await hasHistory(db);
  for await (const rows of pagesOf(db, "nodes")) {
    const logs = groupBy(logged ? await reviewsOf(db, rows) : [], (review) => review.node_id);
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

async function reviewsOf(db: ForeignDatabase, nodes: PlacedRow[]): Promise<PlacedRow[]> {
  const ids = "select id from nodes where rowid between ? and ?";
  const range = [nodes[0]?.place, nodes.at(-1)?.place];
  return db.all<PlacedRow>(`select * from review_history where node_id in (${ids}) order by rowid`, range);
}

async function* links(db: ForeignDatabase, concepts: Concepts): Items {
  for await (const rows of pagesOf(db, "edges")) {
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
async function* strays(db: ForeignDatabase): Items {
  if (!(await hasHistory(db))) return;
  const lost = "not exists (select 1 from nodes where nodes.id = node_id)";
  for (const { place } of await db.all<PlacedRow>(`select rowid as place from review_history where ${lost}`))
    yield { file: "review_history", shownLine: place, problem: "its concept is not in nodes" };
}

function pagesOf(db: ForeignDatabase, table: string): AsyncGenerator<PlacedRow[]> {
  const sql = `select rowid as place, * from ${table} where rowid > ? order by rowid limit ${ROWS_A_READ}`;
  return pagesAfter<PlacedRow>((last) => db.all(sql, [last?.place ?? Number.MIN_SAFE_INTEGER]));
}
