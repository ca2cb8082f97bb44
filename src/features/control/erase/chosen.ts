import { sql } from "kysely";
import { distinct, idsOf } from "../../../base/lists.ts";
import { Names } from "../../../graph/entities.ts";
import { foldName } from "../../../graph/lineage.ts";
import { type Said, statementsOf } from "../../../graph/rejections.ts";
import type { Entity, Table, Versioned } from "../../../graph/schema.ts";
import { ownerColumn, versionedTables } from "../../../graph/table.ts";
import type { IdKind, View } from "../../../graph/view.ts";
import { deliveriesEver } from "../../../knowledge/sources/former.ts";
import { unknownIds } from "../targets.ts";

export interface Asked {
  ids?: string[];
  names?: string[];
  source?: string;
  words?: string[];
}

/** What the owner named, in every version, present or forgotten. */
export interface Chosen {
  /** Of rows in any table: one counter numbers them all. */
  ids: Set<number>;
  statements: Said[];
  /** Every name that the entities have had, and those of people who are no entity. */
  names: string[];
  /** The texts of those that were named by id. */
  passages: string[];
  source?: string;
  /** Whatever statement has one of these goes. */
  words: string[];
}

export async function choose(view: View, { ids = [], names = [], source, words = [] }: Asked): Promise<Chosen> {
  const found = new Set<string>();
  async function versionsOf<T extends Table>(table: T, kind: IdKind): Promise<Versioned[T][]> {
    const rows = await view
      .versions(table as "masks")
      .where("id", "in", distinct(ids.map((id) => view.parseId(kind, id))))
      .execute();
    for (const { id } of rows) found.add(view.publicId(kind, id));
    return rows as Versioned[T][];
  }
  const facts = await versionsOf("facts", "fact");
  const outside = [...(await versionsOf("proposals", "fact")), ...(await versionsOf("rejections", "fact"))];
  const passages = await versionsOf("passages", "passage");
  const identified = await versionsOf("entities", "entity");
  const missing = ids.filter((id) => !found.has(id));
  if (missing.length > 0)
    throw unknownIds(view, missing, "record of", "Use ids as recall, history or rejections give them.");

  const known = await Names.load(view, names);
  const named: Entity[] = [];
  const people: string[] = [];
  for (const name of names) {
    const living = known.resolve(name) ?? known.named(name);
    const meant = living ? [living] : await goneByName(view, [name]);
    if (meant.length === 0 && name && (await ownsRows(view, name))) people.push(name);
    else if (meant.length === 0) throw unknownIds(view, [name], "entity named", "Give its name exactly, or its id.");
    named.push(...meant);
  }
  const entities = await withFormerSelves(view, idsOf([...identified, ...named]));
  const delivered = source === undefined ? [] : await deliveredAs(view, source);
  return {
    ids: new Set([...idsOf([...facts, ...outside, ...passages, ...entities]), ...delivered]),
    statements: [...(await statementsOf(view, facts)), ...outside],
    names: distinct([...entities.map(({ name }) => name), ...people]),
    passages: passages.map(({ text }) => text),
    source,
    words,
  };
}

/** Entities that once had one of these names, and are there no more. */
async function goneByName(view: View, names: string[]): Promise<Entity[]> {
  const closed = await view.versions("entities").where("removed_in", ">", 0).where("name", "in", names).execute();
  const living = new Set(idsOf(await view.find("entities", "id", distinct(idsOf(closed)))));
  return closed.filter(({ id }) => !living.has(id));
}

/** Every version of these entities, of those merged into them, and of forgotten ones of the same name. */
async function withFormerSelves(view: View, ids: number[]): Promise<Entity[]> {
  if (ids.length === 0) return [];
  const versions = await view.versions("entities").where("id", "in", ids).execute();
  const aliases = await view.versions("aliases").where("entity_id", "in", ids).execute();
  const wentWithIt = (change: number): boolean =>
    versions.some((row) => row.removed_in === change) && !versions.some((row) => row.added_in === change);
  const held = aliases.filter(({ removed_in }) => removed_in === null || wentWithIt(removed_in));
  const all = distinct([
    ...ids,
    ...idsOf(await goneByName(view, distinct([...versions, ...held].map(({ name }) => name)))),
  ]);
  return all.length > distinct(ids).length ? withFormerSelves(view, all) : versions;
}

/** The ids of a source's deliveries and passages. A source may also be a mere label on facts. */
async function deliveredAs(view: View, source: string): Promise<number[]> {
  const deliveries = idsOf(await deliveriesEver(view, source));
  if (deliveries.length > 0) {
    const passages = view.versions("passages").clearSelect().select("id").where("source_id", "in", deliveries);
    return [...deliveries, ...idsOf(await passages.execute())];
  }
  for (const table of ["facts", "restatements", "proposals"] as const) {
    if (
      await view
        .versions(table as "facts")
        .where("source", "=", source)
        .limit(1)
        .executeTakeFirst()
    )
      return [];
  }
  throw unknownIds(view, [source], "source", "Give its name as recall does.");
}

/** Whether any row belongs to a person of this name. */
async function ownsRows(view: View, name: string): Promise<boolean> {
  for (const table of versionedTables(view.session)) {
    const column = ownerColumn(table, "person");
    if (!column) continue;
    const rows = await view
      .versions(table.name)
      .clearSelect()
      .select(sql.ref<string>(column).as("person"))
      .distinct()
      .execute();
    if (rows.some(({ person }) => foldName(person) === foldName(name))) return true;
  }
  return false;
}
