// The graph as Cypher sees it.
import { distinct } from "../../../base/lists.ts";
import { masked, maskedData } from "../../../base/secrets.ts";
import { moment } from "../../../base/time.ts";
import { tagsOf } from "../../../graph/entities.ts";
import { type Entity, type Fact, STANDINGS } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { fromJson } from "../values/json.ts";
import { Node, Relationship, type Value, type ValueMap } from "../values/value.ts";

export const ENTITY = "Entity";
export const FACT = "Fact";
export const HAS_FACT = "HAS_FACT";

/** No fact has these, even as properties of its own, so a search by one of them need not read the facts. */
export const ENTITY_ONLY_KEYS = ["name", "type", "tags", "aliases"];
export const ENTITY_KEYS = ["id", ...ENTITY_ONLY_KEYS];
const RELATION_KEYS = ["id", "validFrom", "validUntil", "learnedAt", "standing"];
export const FACT_KEYS = ["text", ...RELATION_KEYS];

/** The keys that a row's own properties cannot have. */
export const RESERVED = { Entity: ENTITY_KEYS, Fact: [...FACT_KEYS, ...ENTITY_ONLY_KEYS], relation: RELATION_KEYS };

export const ENTITY_COLUMNS = ["id", "name", "type", "tags", "properties"] as const;
export const FACT_COLUMNS = [
  "id",
  "subject_id",
  "text",
  "predicate",
  "object_id",
  "valid_from_ms",
  "valid_until_ms",
  "standing",
  "properties",
] as const;

export type EntityRow = Pick<Entity, (typeof ENTITY_COLUMNS)[number]> & { aliased: number | null };
export type FactRow = Pick<Fact, (typeof FACT_COLUMNS)[number]> & { learned_at: number | null };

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

function propertiesOf(fixed: Record<string, Value>, own: string | null, reserved: string[]): ValueMap {
  const properties: ValueMap = new Map();
  for (const key of reserved) {
    const value = fixed[key] ?? null;
    if (value !== null) properties.set(key, value);
  }
  for (const [key, value] of ownProperties(own, reserved)) properties.set(key, fromJson(maskedData(value, key)));
  return properties;
}

export function entityNode(view: View, row: EntityRow, labels: string[], aliases: string[]): Node {
  const fixed = { id: view.publicId("entity", row.id), name: row.name, type: row.type, tags: tagsOf(row), aliases };
  return new Node(row.id, labels, propertiesOf(fixed, row.properties, ENTITY_KEYS));
}

/** Formatting a time is slow, and neighbouring facts were mostly learned together. */
let lastTime = moment(0);

function timeOf(ms: number | null): string | null {
  if (ms === null) return null;
  if (ms !== lastTime.ms) lastTime = moment(ms);
  return lastTime.text;
}

function factProperties(view: View, row: FactRow): ValueMap {
  const fixed = {
    // Masked here, since a query could cut a key into pieces that no longer look like one.
    text: row.text && masked(row.text),
    id: view.publicId("fact", row.id),
    validFrom: timeOf(row.valid_from_ms),
    validUntil: timeOf(row.valid_until_ms),
    learnedAt: timeOf(row.learned_at),
    standing: STANDINGS[row.standing] ?? null,
  };
  return propertiesOf(fixed, row.properties, row.text === null ? RESERVED.relation : RESERVED.Fact);
}

/** Entities and facts draw their ids from one counter, so no two nodes share one. */
export function factNode(view: View, row: FactRow): Node {
  return new Node(row.id, [FACT], factProperties(view, row));
}

export function relation(view: View, row: FactRow, from: Node, to: Node): Relationship {
  return new Relationship(row.id, row.predicate ?? "", from, to, factProperties(view, row));
}

/** It has the fact's properties too, all but the text. */
export function hasFact(view: View, row: FactRow, from: Node): Relationship {
  const fact = factNode(view, row);
  const properties = new Map(fact.properties);
  properties.delete("text");
  return new Relationship(row.id, HAS_FACT, from, fact, properties);
}

export const isFactNode = (node: Node): boolean => node.labels[0] === FACT;
