import { sql } from "kysely";
import { byPosition, byText, distinct, idsOf } from "../../base/lists.ts";
import type { AsOf } from "../../base/time.ts";
import { endsOf, heldAsOf, holdingAt, type Period, predicateHead, predicateKey } from "../../graph/facts.ts";
import { HEAD, predicateHeads } from "../../graph/predicate-heads.ts";
import type { Entity, Fact } from "../../graph/schema.ts";
import type { Rows, View } from "../../graph/view.ts";
import { newestEntities } from "./entities.ts";
import { ends } from "./nodes.ts";
import { capped, MOST_COUNTED } from "./pages.ts";

/** Every filter applies before `limit`. */
interface Wanted {
  test?: (entity: Entity) => boolean;
  /** Keys. If there are none, every relation passes. */
  relations: string[];
  asOf?: AsOf;
  limit: number;
  from?: number;
}

interface Subgraph {
  entities: Entity[];
  links: Fact[];
  next?: { position: number };
  degree?: number;
  matching: ReturnType<typeof capped>;
  relations: string[];
  dates?: { first: number; last: number };
  moreLinks?: boolean;
}

const LINKS_A_NODE = 4;
const PERIOD = ["valid_from", "valid_from_ms", "valid_until", "valid_until_ms"] as const;

export const relationKey = (predicate: string): string => predicateKey(predicateHead(predicate));

function datesOf(periods: Period[]): Subgraph["dates"] {
  const times = distinct(periods.flatMap((period) => [period.valid_from_ms, period.valid_until_ms]));
  const [first, last] = [times.sort((a, b) => a - b)[0], times.at(-1)];
  return first === undefined || last === undefined ? undefined : { first, last };
}

/** An entity's links, newest first. */
export async function around(view: View, centre: Entity, wanted: Wanted): Promise<Subgraph> {
  const { test, relations, asOf, limit, from = Number.POSITIVE_INFINITY } = wanted;
  const read = (rows: Rows<"facts">) =>
    rows
      .where("predicate", "is not", null)
      .clearSelect()
      .select(["id", "position", "subject_id", "text", "predicate", "object_id", ...PERIOD])
      .execute();
  const [outgoing, incoming] = ends(view, centre);
  const all = [...(await read(outgoing)), ...(await read(incoming))].sort((a, b) => byPosition(b, a));
  const keys = new Map(distinct(all.map((link) => link.predicate)).map((name) => [name, relationKey(name)]));
  const held = all.filter(
    (link) =>
      (!asOf || heldAsOf(link, asOf)) &&
      (relations.length === 0 || relations.includes(keys.get(link.predicate ?? "") ?? "")),
  );
  const unseen = (link: { position: number }): boolean => link.position <= from;
  const known = await endsOf(view, test ? held : held.filter(unseen).slice(0, limit), [centre]);
  const other = ({ subject_id, object_id }: Pick<Fact, "subject_id" | "object_id">): Entity =>
    known.get(subject_id === centre.id ? (object_id ?? 0) : subject_id) ?? centre;
  const matching = test ? held.filter((link) => test(other(link))) : held;
  const rest = matching.filter(unseen);
  const links = (await view.find("facts", "id", idsOf(rest.slice(0, limit)))).sort((a, b) => byPosition(b, a));
  return {
    entities: distinct([centre, ...links.map(other)]),
    links,
    next: rest[limit],
    degree: all.length,
    matching: { count: matching.length, capped: false },
    relations: distinct(keys.values()).sort(byText),
    dates: datesOf(all),
  };
}

/** The newest of some entities that pass, until there are more than are counted. */
async function newestPassing(rows: Rows<"entities">, passes: (entity: Entity) => boolean): Promise<Entity[]> {
  const found: Entity[] = [];
  let before = Number.MAX_SAFE_INTEGER;
  while (found.length <= MOST_COUNTED) {
    const read = await rows
      .where("position", "<", before)
      .limit(MOST_COUNTED + 1)
      .execute();
    found.push(...read.filter(passes));
    const last = read[MOST_COUNTED];
    if (!last) break;
    before = last.position;
  }
  return found;
}

/** The newest entities, as many again of those that they are linked to, and the links among them all. */
export async function opening(view: View, { test, relations, asOf, limit, from }: Wanted): Promise<Subgraph> {
  const heads = await predicateHeads(view);
  const anyTime = view.open("facts").where("predicate", "is not", null);
  let held = asOf ? anyTime.where(holdingAt(asOf)) : anyTime;
  let candidates = newestEntities(view, from);
  if (relations.length > 0) {
    const spellings = heads.filter((head) => relations.includes(relationKey(head)));
    held = held.where("predicate", ">", sql.lit("")).where(HEAD, "in", spellings);
    const at = (end: "subject_id" | "object_id") => held.clearSelect().select(end).$castTo<{ id: number }>();
    candidates = candidates.where((eb) => eb.or([eb("id", "in", at("subject_id")), eb("id", "in", at("object_id"))]));
  }
  const passes = (entity: Entity): boolean => !entity.hidden && (test?.(entity) ?? true);
  const passing = await newestPassing(candidates, passes);
  const newest = passing.slice(0, limit);

  async function touching(rows: Rows<"facts">): Promise<Fact[]> {
    const some = rows.limit(limit * LINKS_A_NODE);
    const outgoing = await some.where("subject_id", "in", idsOf(newest)).execute();
    return [...outgoing, ...(await some.where("object_id", "in", idsOf(newest)).execute())].sort(byPosition);
  }
  const near = await touching(held);
  const entities = [...(await endsOf(view, near, newest)).values()].filter(passes).slice(0, 2 * limit);
  const [ids, most] = [idsOf(entities), 2 * limit * LINKS_A_NODE];
  const among = await held
    .where("subject_id", "in", ids)
    .where("object_id", "in", ids)
    .limit(most + 1)
    .execute();
  return {
    entities,
    links: among.slice(0, most).sort(byPosition),
    next: passing[limit],
    matching: capped(passing.length),
    relations: distinct(heads.map(relationKey)).sort(byText),
    dates: datesOf(asOf ? await touching(anyTime) : near),
    moreLinks: among.length > most || undefined,
  };
}
