import { sql } from "kysely";
import { byId, chunks, idsOf } from "../../../base/lists.ts";
import { factsWithPredicate, predicateHead } from "../../../graph/facts.ts";
import { HEAD } from "../../../graph/predicate-heads.ts";
import type { Access, Sieve } from "../store.ts";
import type { Direction } from "../syntax/ast.ts";
import { NO_NODE, type Node, type Relationship } from "../values/value.ts";
import { batches, batchesFor, inIdOrder, inOrder } from "./batches.ts";
import { type FactRow, HAS_FACT, isFactNode } from "./mapping.ts";
import { storedTexts } from "./nodes.ts";
import { sifted } from "./sifting.ts";
import type { Facts, Snapshot } from "./snapshot.ts";

const NODES_A_STATEMENT = 256;
/** Up to this many facts are read at once. Of more, only the ids are. */
const FEW = 64;
/** Counting stops here: the planner needs only to know which start is the narrowest. */
export const MOST_COUNTED = 500;

export function ofTypes(facts: Facts, types: string[]): Facts {
  if (types.length === 0) return facts;
  return facts.where((eb) => {
    const named = eb("predicate", "in", storedTexts(types));
    return types.includes(HAS_FACT) ? eb.or([named, eb("predicate", "is", null)]) : named;
  });
}

async function* withTypes({ view, facts }: Snapshot, types: string[]): AsyncGenerator<FactRow[]> {
  // The index holds neither observations nor a blank predicate.
  if (types.length === 0 || types.includes(HAS_FACT) || types.includes(""))
    return yield* inOrder(view, ofTypes(facts, types));
  for (const type of storedTexts(types)) {
    const indexed = facts
      .where("predicate", ">", sql.lit(""))
      .where(HEAD, "=", predicateHead(type))
      .where("predicate", "=", type)
      .orderBy("subject_id")
      .orderBy("id");
    yield* batches<FactRow>((last, limit) =>
      view.session.bulk(
        indexed.where(sql<boolean>`(subject_id, id) > (${last?.subject_id ?? 0}, ${last?.id ?? 0})`).limit(limit),
      ),
    );
  }
}

export async function* findRelationships(
  snapshot: Snapshot,
  types: string[],
  sieve?: Sieve,
): AsyncGenerator<Relationship[]> {
  const scan = sifted<FactRow>(snapshot, sieve, {
    read: (from) => withTypes(from, types),
    sift: (rows, { sift }, { mapping }) => sift(rows, (row) => mapping.relationship(row, NO_NODE, NO_NODE)),
    withIds: (ids) => snapshot.facts.where("id", "in", ids).execute(),
  });
  for await (const rows of scan) yield await snapshot.relationshipsOf(rows);
}

export async function estimateRelationships({ view }: Snapshot, types: string[]): Promise<Access> {
  const all = view.project.counter;
  if (types.length === 0 || types.includes(HAS_FACT)) return { index: "all facts", rows: all };
  let rows = 0;
  for (const type of storedTexts(types)) {
    const some = factsWithPredicate(view, predicateHead(type)).clearSelect().select("id").limit(MOST_COUNTED);
    const counting = view.session.sql.selectFrom(some.as("found")).select(sql<number>`count(*)`.as("found"));
    const { found } = await counting.executeTakeFirstOrThrow();
    rows += found < MOST_COUNTED ? found : Math.max(found, Math.round(all / 10));
  }
  return { index: "predicate", rows };
}

/** One entity may have any number of facts. */
async function* allOf({ facts }: Snapshot, chosen: Facts): AsyncGenerator<FactRow[]> {
  const first = await chosen.limit(FEW + 1).execute();
  if (first.length <= FEW) return yield inIdOrder(first);
  const ids = idsOf(inIdOrder(await chosen.clearSelect().select("id").execute()));
  yield* batchesFor(ids, async (some) => inIdOrder(await facts.where("id", "in", some).execute()));
}

export async function* expand(
  snapshot: Snapshot,
  nodes: readonly Node[],
  direction: Direction,
  types: string[],
): AsyncGenerator<Relationship[]> {
  const known = byId(nodes);
  const entities = idsOf([...known.values()].filter((node) => !isFactNode(node)));
  const observations = idsOf([...known.values()].filter(isFactNode));
  const starts = [
    { column: "subject_id", ids: direction === "in" ? [] : entities },
    { column: "object_id", ids: direction === "out" ? [] : entities },
    { column: "id", ids: direction === "out" ? [] : observations },
  ] as const;
  const facts = ofTypes(snapshot.facts, types);
  for (const { column, ids } of starts) {
    const outgoingGiven = direction === "both" && column !== "subject_id";
    for (const some of chunks(ids, NODES_A_STATEMENT)) {
      for await (const rows of allOf(snapshot, facts.where(column, "in", some))) {
        const fresh = outgoingGiven ? rows.filter((row) => !known.has(row.subject_id)) : rows;
        yield await snapshot.relationshipsOf(fresh, known);
      }
    }
  }
}
