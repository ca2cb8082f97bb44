// The graph as Cypher sees it.

import { distinct } from "../../../base/lists.ts";
import { masked, maskedData } from "../../../base/secrets.ts";
import { moment } from "../../../base/time.ts";
import { tagsOf } from "../../../graph/entities.ts";
import { type Entity, type Fact, STANDINGS } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Keys } from "../syntax/keys.ts";
import { fromJson } from "../values/json.ts";
import { Node, Relationship, type Value, type ValueMap } from "../values/value.ts";

export const ENTITY = "Entity";
export const FACT = "Fact";
export const HAS_FACT = "HAS_FACT";
const FACT_LABELS = [FACT];

/** No fact has these, even as properties of its own, so a search by one of them need not read the facts. */
export const ENTITY_ONLY_KEYS = ["name", "type", "tags", "aliases"];
export const ENTITY_KEYS = ["id", ...ENTITY_ONLY_KEYS];
const RELATION_KEYS = ["id", "validFrom", "validUntil", "learnedAt", "standing"];
export const FACT_KEYS = ["text", ...RELATION_KEYS];

/** The keys that a row's own properties cannot have. */
export const RESERVED = { Entity: ENTITY_KEYS, Fact: [...FACT_KEYS, ...ENTITY_ONLY_KEYS], relation: RELATION_KEYS };

/** A row has only the columns that the keys being read need. */
export type EntityRow = Pick<Entity, "id" | "type"> &
  Partial<Pick<Entity, "name" | "tags" | "properties"> & { aliased: number | null }>;
export type FactRow = Pick<Fact, "id" | "subject_id"> &
  Partial<
    Pick<Fact, "text" | "predicate" | "object_id" | "valid_from_ms" | "valid_until_ms" | "standing" | "properties">
  > & {
    learned_at?: number | null;
  };

/** `team member` and `teamMember` are `TEAM_MEMBER`. */
export function upperSnake(type: string): string {
  const words = type.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.join("_").toUpperCase();
}

export function labelsOf(type: string): string[] {
  return distinct([ENTITY, type, upperSnake(type)]).filter(Boolean);
}

/** A row's own properties, without those that Cairn's would hide. */
export function ownProperties(json: string | null, reserved: string[]): [string, unknown][] {
  const entries = json === null ? [] : Object.entries(JSON.parse(json) as Record<string, unknown>);
  return entries.filter(([key, value]) => value !== null && !reserved.includes(key));
}

/** Formatting a time is slow, and neighbouring facts were mostly learned together. */
let lastTime = moment(0);

function timeOf(ms: number | null = null): string | null {
  if (ms === null) return null;
  if (ms !== lastTime.ms) lastTime = moment(ms);
  return lastTime.text;
}

/** One of Cairn's own properties, and the column that it is made from unless every row has that. */
interface Fixed<Row> {
  column?: keyof Row;
  read(row: Row, view: View): Value;
}

type Aliased = EntityRow & { aliases?: string[] };

const OF_ENTITY: Record<string, Fixed<Aliased>> = {
  id: { read: ({ id }, view) => view.publicId("entity", id) },
  name: { column: "name", read: ({ name = null }) => name },
  type: { read: ({ type }) => type },
  tags: { column: "tags", read: ({ tags = "[]" }) => tagsOf({ tags }) },
  aliases: { column: "aliased", read: ({ aliases = [] }) => aliases },
};

const OF_RELATION: Record<string, Fixed<FactRow>> = {
  id: { read: ({ id }, view) => view.publicId("fact", id) },
  validFrom: { column: "valid_from_ms", read: (row) => timeOf(row.valid_from_ms) },
  validUntil: { column: "valid_until_ms", read: (row) => timeOf(row.valid_until_ms) },
  learnedAt: { column: "learned_at", read: (row) => timeOf(row.learned_at) },
  standing: { column: "standing", read: ({ standing = 0 }) => STANDINGS[standing] ?? null },
};

const OF_FACT: Record<string, Fixed<FactRow>> = {
  // Masked here, since a query could cut a key into pieces that no longer look like one.
  text: { column: "text", read: ({ text = null }) => text && masked(text) },
  ...OF_RELATION,
};

/** The columns that some keys need, and how a row of those gives their properties. */
interface Reader<Row> {
  columns: (keyof Row)[];
  properties(row: Row): ValueMap;
}

function readerOf<Row extends { properties?: string | null }>(
  view: View,
  keys: Keys,
  all: Record<string, Fixed<Row>>,
  reserved: string[],
): Reader<Row> {
  const isRead = (key: string): boolean => keys?.has(key) ?? true;
  const fixed = Object.entries(all).flatMap(([key, one]) => (isRead(key) ? [{ key, ...one }] : []));
  const readsOwn = !keys || [...keys].some((key) => !reserved.includes(key));
  return {
    columns: [...fixed.flatMap(({ column }) => (column ? [column] : [])), ...(readsOwn ? ["properties" as const] : [])],
    properties(row): ValueMap {
      const properties: ValueMap = new Map();
      for (const { key, read } of fixed) {
        const value = read(row, view);
        if (value !== null) properties.set(key, value);
      }
      if (!row.properties) return properties;
      for (const [key, value] of ownProperties(row.properties, reserved))
        if (isRead(key)) properties.set(key, fromJson(maskedData(value, key)));
      return properties;
    },
  };
}

/** Makes nodes and relationships that have only the properties being read. */
export class Mapping {
  readonly entity: Reader<Aliased>;
  readonly fact: Reader<FactRow>;
  readonly relation: Reader<FactRow>;

  constructor(view: View, keys: Keys) {
    this.entity = readerOf(view, keys, OF_ENTITY, RESERVED.Entity);
    this.fact = readerOf(view, keys, OF_FACT, RESERVED.Fact);
    this.relation = readerOf(view, keys, OF_RELATION, RESERVED.relation);
  }

  /** Entities and facts draw their ids from one counter, so no two nodes share one. */
  factNode(row: FactRow): Node {
    return new Node(row.id, FACT_LABELS, this.fact.properties(row));
  }

  /** An observation's is HAS_FACT, which has the fact's properties too, all but the text. */
  relationship(row: FactRow, from: Node, to: Node): Relationship {
    if (row.object_id !== null)
      return new Relationship(row.id, row.predicate ?? "", from, to, this.relation.properties(row));
    const fact = this.factNode(row);
    const properties = fact.properties.has("text") ? new Map(fact.properties) : fact.properties;
    properties.delete("text");
    return new Relationship(row.id, HAS_FACT, from, fact, properties);
  }
}

export const isFactNode = (node: Node): boolean => node.labels[0] === FACT;
