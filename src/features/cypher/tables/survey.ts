// What a project holds, for a model that is about to write a query.
import { sql } from "kysely";
import { byText } from "../../../base/lists.ts";
import type { GraphSchema } from "../tools/shapes.ts";
import { inOrder, windows } from "./batches.ts";
import { ENTITY, ENTITY_KEYS, FACT, HAS_FACT, ownProperties, RESERVED, upperSnake } from "./mapping.ts";
import { HAS_ENDS, type Snapshot, typeAt } from "./snapshot.ts";

type PropertyOwner = keyof typeof RESERVED;
type Range = [from: number, to: number];

/** Adds up counts for equal items. */
class ItemCounter<Item extends object> {
  readonly #counted = new Map<string, Item & { count: number }>();

  add(item: Item, count: number): void {
    const key = JSON.stringify(item);
    if (count > 0) this.#counted.set(key, { ...item, count: count + (this.#counted.get(key)?.count ?? 0) });
  }

  /** Commonest first. */
  list(): (Item & { count: number })[] {
    return [...this.#counted].sort(([a, x], [b, y]) => y.count - x.count || byText(a, b)).map(([, item]) => item);
  }
}

/** Each use of a property of its own by a row in a range of ids. */
export async function* ownKeys(
  { view, entities, facts }: Snapshot,
  [from, to]: Range,
): AsyncGenerator<[PropertyOwner, string]> {
  const within = sql<boolean>`id >= ${from} and id < ${to} and properties is not null`;
  for await (const rows of inOrder(view, entities.where(within).clearSelect().select(["id", "properties"]))) {
    for (const row of rows) for (const [key] of ownProperties(row.properties, RESERVED.Entity)) yield ["Entity", key];
  }
  const linked = facts.where(within).where(HAS_ENDS);
  for await (const rows of inOrder(view, linked.clearSelect().select(["id", "object_id", "properties"]))) {
    for (const { object_id, properties } of rows) {
      const holder = object_id === null ? "Fact" : "relation";
      for (const [key] of ownProperties(properties, RESERVED[holder])) yield [holder, key];
    }
  }
}

const labelFor = (type: string): string => upperSnake(type) || type || ENTITY;

/** Facts are counted oldest first until time runs out; `complete` says whether that was all of them. */
export async function survey(snapshot: Snapshot): Promise<GraphSchema & { complete: boolean }> {
  const labels = new ItemCounter<{ label: string; type?: string }>();
  const relationshipTypes = new ItemCounter<{ type: string }>();
  const propertyKeys = new ItemCounter<{ key: string; on: PropertyOwner }>();
  const shapes = new ItemCounter<{ from: string; type: string; to: string }>();

  for (const { name, entities } of await snapshot.types()) {
    const label = labelFor(name);
    labels.add({ label: ENTITY }, entities);
    if (label !== ENTITY) labels.add(label === name ? { label } : { label, type: name }, entities);
    for (const key of ENTITY_KEYS) propertyKeys.add({ key, on: "Entity" }, entities);
  }

  const counting = snapshot.facts
    .clearSelect()
    .select([
      typeAt("subject_id").as("subject"),
      "predicate",
      typeAt("object_id").as("object"),
      sql<number>`count(*)`.as("all"),
      sql<number>`count(valid_from_ms)`.as("begun"),
      sql<number>`count(valid_until_ms)`.as("ending"),
    ])
    .groupBy(sql`1, 2, 3`);
  let complete = true;
  for await (const range of windows(snapshot.view)) {
    complete = range[0] === 0 || !snapshot.late;
    if (!complete) break;
    const groups = await counting.where("id", ">=", range[0]).where("id", "<", range[1]).execute();
    for (const { subject, predicate, object, all, begun, ending } of groups) {
      if (subject === null || (predicate !== null && object === null)) continue;
      const [type, on] = predicate === null ? ([HAS_FACT, "Fact"] as const) : ([predicate, "relation"] as const);
      relationshipTypes.add({ type }, all);
      shapes.add({ from: labelFor(subject), type, to: object === null ? FACT : labelFor(object) }, all);
      if (on === "Fact") labels.add({ label: FACT }, all);
      const uses = { id: all, learnedAt: all, standing: all, validFrom: begun, validUntil: ending };
      for (const [key, count] of Object.entries({ ...uses, text: on === "Fact" ? all : 0 })) {
        propertyKeys.add({ key, on }, count);
      }
    }
    for await (const [on, key] of ownKeys(snapshot, range)) propertyKeys.add({ key, on }, 1);
  }
  return {
    labels: labels.list(),
    relationshipTypes: relationshipTypes.list(),
    propertyKeys: propertyKeys.list(),
    shapes: shapes.list(),
    complete,
  };
}
