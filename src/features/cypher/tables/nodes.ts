import { sql } from "kysely";
import { byId, distinct, sum } from "../../../base/lists.ts";
import { masked, REDACTED } from "../../../base/secrets.ts";
import { head, isStorable } from "../../../base/text.ts";
import { nameKey } from "../../../graph/entities.ts";
import { predicateHead } from "../../../graph/facts.ts";
import type { IdKind } from "../../../graph/view.ts";
import { labelCounts, mayBeShortened } from "../../browse/index.ts";
import { nextTagged } from "../../recall/index.ts";
import type { Access, NodeFilter } from "../store.ts";
import type { Node, Value } from "../values/value.ts";
import { batches, batchesFor, inIdOrder, inOrder } from "./batches.ts";
import { ENTITY, ENTITY_ONLY_KEYS, type EntityRow, FACT, type FactRow } from "./mapping.ts";
import { SIFTED_SHARE, sifted } from "./sifting.ts";
import type { Snapshot } from "./snapshot.ts";

/** One way to find rows. It gives each row that may pass the filter once, and perhaps others. */
interface NodeLookup<Row> extends Access {
  read(): AsyncIterable<Row[]>;
}

/** No other value equals a stored name, type, tag or id. */
export function storedTexts(values: readonly Value[]): string[] {
  return distinct(values.filter((value): value is string => typeof value === "string" && isStorable(value)));
}

function wanted({ conditions }: NodeFilter, key: string, test: "equals" | "has"): string[] | undefined {
  const condition = conditions.find((each) => each.key === key && each.test === test);
  return condition && storedTexts(condition.values);
}

const passing = (rows: number, { sieve }: NodeFilter): number => (sieve ? Math.ceil(rows * SIFTED_SHARE) : rows);

function idsIn({ view }: Snapshot, kind: IdKind, ids: string[]): number[] {
  return ids.flatMap((id) => view.parseId(kind, id) ?? []);
}

/** The types that have all these labels. The whole of a very long one is not known, so it may have any. */
export async function typesWith(snapshot: Snapshot, labels: string[]): Promise<{ name: string; entities: number }[]> {
  return (await snapshot.types()).filter(
    ({ name }) => mayBeShortened(name) || labels.every((label) => snapshot.labelsOf(name).includes(label)),
  );
}

function byKeys(
  snapshot: Snapshot,
  index: string,
  column: "id" | "name_key",
  keys: (number | string)[],
): NodeLookup<EntityRow> {
  const read = async (some: (number | string)[]): Promise<EntityRow[]> =>
    inIdOrder(await snapshot.entities.where(column, "in", some as number[]).execute());
  return { index, rows: keys.length, read: () => batchesFor(keys, read) };
}

async function byTags(snapshot: Snapshot, tags: string[]): Promise<NodeLookup<EntityRow>> {
  const counted = await labelCounts(snapshot.view, "tag").where("name", "in", tags).execute();
  async function* read(): AsyncGenerator<EntityRow[]> {
    const seen = new Set<number>();
    for (const tag of tags) {
      type Tagged = { name: string; entity_id: number };
      for await (const rows of batches<Tagged>((last, limit) => nextTagged(snapshot.view, tag, last, limit))) {
        const ids = rows.map((row) => row.entity_id).filter((id) => !seen.has(id));
        if (tags.length > 1) for (const id of ids) seen.add(id);
        yield await snapshot.entities.where("id", "in", ids).execute();
      }
      yield [];
    }
  }
  return { index: "tag", rows: sum(counted.map(({ entities }) => entities)), read };
}

async function byType(snapshot: Snapshot, filter: NodeFilter): Promise<NodeLookup<EntityRow>> {
  const named = wanted(filter, "type", "equals")?.map(predicateHead);
  const all = await snapshot.types();
  const types = (await typesWith(snapshot, filter.labels)).filter(
    ({ name }) => named?.includes(predicateHead(name)) ?? true,
  );
  const rows = sum(types.map(({ entities }) => entities));
  const unindexed = types.some(({ name }) => name === "");
  const narrowed = named !== undefined || filter.labels.some((label) => label !== ENTITY);
  const whole = all.length > 0 && (unindexed || !narrowed);
  async function* scan({ view, entities }: Snapshot): AsyncGenerator<EntityRow[]> {
    if (whole) return yield* inOrder(view, entities);
    // These conditions repeat those of the index, which cuts a type as `predicateHead` does.
    const indexed = entities.where("type", ">", sql.lit(""));
    for (const head of distinct(types.map(({ name }) => predicateHead(name)))) {
      yield* inOrder(view, indexed.where(sql`substr(type, 1, 100)`, "=", head));
    }
  }
  const read = (): AsyncIterable<EntityRow[]> =>
    sifted<EntityRow>(snapshot, filter.sieve, {
      read: scan,
      async sift(found, { sift }, from): Promise<EntityRow[]> {
        const kept = byId(await sift(await from.nodesOf(found), (node) => node));
        return found.filter(({ id }) => kept.has(id));
      },
      withIds: (ids) => snapshot.entities.where("id", "in", ids).execute(),
    });
  return { index: whole ? "all entities" : "type", rows, read };
}

async function entityRoute(snapshot: Snapshot, filter: NodeFilter): Promise<NodeLookup<EntityRow>> {
  const ids = wanted(filter, "id", "equals");
  if (ids) return byKeys(snapshot, "id", "id", idsIn(snapshot, "entity", ids));
  const names = wanted(filter, "name", "equals");
  if (names) return byKeys(snapshot, "name", "name_key", distinct(names.map(nameKey)));
  const aliases = wanted(filter, "aliases", "has");
  if (aliases) {
    const found = await snapshot.view.find("aliases", "name_key", aliases.map(nameKey));
    return byKeys(snapshot, "alias", "id", distinct(found.map((alias) => alias.entity_id)));
  }
  const typed = await byType(snapshot, filter);
  const tags = wanted(filter, "tags", "has");
  const tagged = tags && (await byTags(snapshot, tags));
  return tagged && tagged.rows <= typed.rows
    ? tagged
    : { ...typed, rows: tagged ? typed.rows : passing(typed.rows, filter) };
}

/** Shorter strings are in so many texts that to list those first would only delay a LIMIT. */
const SHORTEST_PART = 3;
/** No more is needed to narrow a search, and PostgreSQL is sent the whole. */
const LONGEST_PART = 200;

/**
 * The longest string that the index of substrings must have for a text that passes. It has texts as stored, in lower case.
 * So it cannot answer for what may overlap a mask, nor for a sigma, whose small form depends on its neighbours.
 */
function indexedPart({ parts = [] }: NodeFilter): string | undefined {
  return parts
    .filter(({ key, part }) => key === "text" && part.length >= SHORTEST_PART && isStorable(part))
    .map(({ part }) => head(part, LONGEST_PART).toLowerCase())
    .filter((part) => !REDACTED.includes(part) && !/[[\]σς]/.test(part))
    .sort((a, b) => b.length - a.length)[0];
}

/** Undefined if no observation can pass the filter. */
function factRoute(snapshot: Snapshot, filter: NodeFilter): NodeLookup<FactRow> | undefined {
  if (filter.labels.some((label) => label !== FACT)) return undefined;
  if (filter.conditions.some(({ key }) => ENTITY_ONLY_KEYS.includes(key))) return undefined;
  const { session, project } = snapshot.view;
  const withIds = async (ids: number[]): Promise<FactRow[]> =>
    inIdOrder(await snapshot.observations.where("id", "in", ids).execute());
  const given = wanted(filter, "id", "equals");
  if (given) {
    const ids = idsIn(snapshot, "fact", given);
    return { index: "id", rows: ids.length, read: () => batchesFor(ids, withIds) };
  }
  async function* holding(part: string): AsyncGenerator<FactRow[]> {
    const ids = await session.substrings.candidates(project.id, part);
    // A row that has the part only in a secret must not reach the query, where an error could betray it.
    const shows = ({ text }: FactRow): boolean =>
      masked(text ?? "")
        .toLowerCase()
        .includes(part);
    yield* batchesFor(
      ids.sort((a, b) => a - b),
      async (some) => (await withIds(some)).filter(shows),
    );
  }
  const part = indexedPart(filter);
  // A guess. The true number would let EXPLAIN spell out a masked secret.
  if (part) return { index: "text", rows: Math.ceil(project.counter / 100), read: () => holding(part) };
  // Every fact took an id, so the counter is a bound that costs nothing.
  const read = (): AsyncIterable<FactRow[]> =>
    sifted<FactRow>(snapshot, filter.sieve, {
      read: ({ view, observations }) => inOrder(view, observations),
      sift: (rows, { sift }, { mapping }) => sift(rows, (row) => mapping.factNode(row)),
      withIds,
    });
  return { index: "all facts", rows: passing(project.counter, filter), read };
}

export async function estimateNodes(snapshot: Snapshot, filter: NodeFilter): Promise<Access> {
  const routes = distinct<Access>([await entityRoute(snapshot, filter), factRoute(snapshot, filter)]);
  const used = routes.filter(({ rows }) => rows > 0);
  const index = distinct((used.length > 0 ? used : routes).map((route) => route.index)).join(" and ");
  return { index, rows: sum(routes.map(({ rows }) => rows)) };
}

export async function* findNodes(snapshot: Snapshot, filter: NodeFilter): AsyncGenerator<Node[]> {
  for await (const rows of (await entityRoute(snapshot, filter)).read()) yield await snapshot.nodesOf(rows);
  for await (const rows of factRoute(snapshot, filter)?.read() ?? []) yield await snapshot.observationsOf(rows);
}
