import { sql } from "kysely";
import { holdingAt, unendedAt } from "../../../graph/facts.ts";
import { KEPT, PINNED, STANDINGS } from "../../../graph/schema.ts";
import type { Rows, View } from "../../../graph/view.ts";
import { IS_NEW_NAME, IS_NEWS } from "../briefing/worth.ts";
import { loadDocuments } from "../indexes/documents.ts";
import type { Kind } from "../indexes/tables.ts";
import { longBodies } from "../presentation/bodies.ts";
import { type Filter, type FilterRequest, type Hit, NARROW } from "./filter.ts";
import { type Moved, movedInListing } from "./outdated.ts";
import { whoseAre } from "./teammates.ts";

const BATCH = 100;
/** The lengths that `chainsOf` gives. */
const DEPTHS = [1, 2, 3];

interface Stage {
  kind: Kind;
  why: string;
  /** The moved facts that it takes. They are left out of every other part. */
  takes?: number[];
  /** Absent if the request does not call for this part. */
  rows?: Rows<"facts"> | Rows<"entities"> | Rows<"passages">;
}

/** The entities that are at neither end of any of the facts, and are no concept. */
export function withoutFacts(view: View, facts: Rows<"facts">): Rows<"entities"> {
  const factsAt = (end: "subject_id" | "object_id"): Rows<"facts"> =>
    facts.where(end, "=", sql.ref<number>("entities.id"));
  const entities = view.open("entities").where("hidden", "=", 0);
  const records = view.open("concepts").where("concept_id", "=", sql.ref<number>("entities.id"));
  return entities.where(({ not, exists, and }) =>
    and([not(exists(factsAt("subject_id"))), not(exists(factsAt("object_id"))), not(exists(records))]),
  );
}

/** Unless the request says otherwise, an entity that has facts is known through them, and passages and concepts are left to searches. */
function stagesOf(
  view: View,
  { lifted, lowered }: Moved,
  { asOf, kinds = [], during, source, metadata, ended }: FilterRequest,
  newsOnly: boolean,
): Stage[] {
  const facts = view.open("facts").where(asOf === undefined ? unendedAt(view.now) : holdingAt(asOf));
  const news = (rows: Rows<"facts">): Rows<"facts"> => (newsOnly ? rows.where(IS_NEWS) : rows);
  const reviewed = facts.where("standing", ">", sql.lit(0));
  const entities = view.open("entities").where("hidden", "=", 0);
  const bare = withoutFacts(view, facts).$if(newsOnly, (rows) => rows.where(IS_NEW_NAME));
  const taking = (why: string, rows: Rows<"facts">, takes: number[]): Stage => ({
    kind: "fact",
    why,
    rows: takes.length > 0 ? rows.where("id", "in", takes) : undefined,
    takes,
  });
  const ahead = (standing: number): Stage =>
    taking(
      `may outdate a ${STANDINGS[standing]} fact`,
      facts,
      [...lifted.keys()].filter((id) => lifted.get(id) === standing),
    );
  const inOrder = (why: string, rows: Rows<"facts">): Stage[] => [
    { kind: "fact", why, rows },
    ...DEPTHS.map((depth) =>
      taking(
        why,
        rows,
        [...lowered.keys()].filter((id) => lowered.get(id) === depth && !lifted.has(id)),
      ),
    ),
  ];
  return [
    ahead(PINNED),
    ...inOrder("pinned", reviewed.where("standing", "=", 2)),
    ahead(KEPT),
    ...inOrder("kept", news(reviewed.where("standing", "=", 1))),
    ...inOrder("recent", news(facts.where("standing", "=", 0))),
    { kind: "entity", why: "recent", rows: kinds.length > 0 ? entities : bare },
    {
      kind: "passage",
      why: "recent",
      rows: kinds.length > 0 || during || metadata || source !== undefined ? view.open("passages") : undefined,
    },
    {
      kind: "fact",
      why: "no longer holds",
      rows: ended && asOf === undefined ? view.open("facts").where("valid_until_ms", "<=", view.now) : undefined,
    },
  ];
}

/**
 * All that passes the filter, with no question asked: pinned facts, then kept, then the rest, each newest first. After
 * a briefing it leaves out what that gave, and what no briefing gives.
 */
export async function* listing(
  view: View,
  wanted: FilterRequest,
  filter: Filter,
  [first, newest]: [number, number],
  briefed?: ReadonlySet<string>,
): AsyncGenerator<Hit> {
  const moved = await movedInListing(view);
  const isMoved = (id: number): boolean => moved.lifted.has(id) || moved.lowered.has(id);
  for (const [index, { kind, why, rows, takes }] of stagesOf(view, moved, wanted, briefed !== undefined).entries()) {
    if (index < first || !rows || !filter.kinds.includes(kind)) continue;
    let query = (rows as Rows<"facts">).clearSelect().select("id").orderBy("id", "desc").limit(BATCH);
    if (filter.ids && filter.ids.size <= NARROW) query = query.where("id", "in", [...filter.ids]);

    for (let below = index === first && newest > 0 ? newest + 1 : view.project.counter + 1; ; ) {
      const batch = await query.where("id", "<", below).execute();
      const documents = await loadDocuments(
        view,
        batch.flatMap(({ id }) => (filter.ids?.has(id) === false ? [] : { id, kind })),
      );
      // Its description speaks for a script, unless the owner has pinned the body.
      const bodies = await longBodies(view, why === "pinned" ? [] : documents.values());
      const others = await whoseAre(view, briefed ? [...documents.values()] : []);
      for (const { id } of batch) {
        const document = documents.get(id);
        const isLeftOut = bodies.has(id) || others.has(id) || briefed?.has(view.publicId(kind, id));
        if (document && !isLeftOut && (takes || !isMoved(id)) && filter.passes(document))
          yield { document, score: -index, why, at: [index, id] };
        below = id;
      }
      if (batch.length < BATCH) break;
    }
  }
}
