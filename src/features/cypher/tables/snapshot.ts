import { type Expression, type RawBuilder, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import { byId, distinct, groupBy, idsOf } from "../../../base/lists.ts";
import type { AsOf } from "../../../base/time.ts";
import type { Tables } from "../../../db/database.ts";
import { holdingAt } from "../../../graph/facts.ts";
import type { View } from "../../../graph/view.ts";
import { labelCounts } from "../../browse/index.ts";
import type { Sieve } from "../store.ts";
import type { Keys } from "../syntax/keys.ts";
import { NO_NODE, Node, type Relationship } from "../values/value.ts";
import { type EntityRow, type FactRow, labelsOf, Mapping } from "./mapping.ts";

export type Entities = SelectQueryBuilder<Tables, "entities", EntityRow>;
export type Facts = SelectQueryBuilder<Tables, "facts", FactRow>;

const ALIASED = sql<number | null>`(select max(a.entity_id) from aliases a
  where a.project_id = entities.project_id and a.entity_id = entities.id and a.removed_in is null)`.as("aliased");
const LEARNED_AT = sql<number | null>`(select c.at from changes c
  where c.project_id = facts.project_id and c.id = facts.learned_in)`.as("learned_at");

const DERIVED: Record<string, unknown> = { aliased: ALIASED, learned_at: LEARNED_AT };

/** The type of the entity at one end of a fact, or null if that is a placeholder. */
export function typeAt(end: "subject_id" | "object_id"): RawBuilder<string | null> {
  return sql`(select e.type from entities e where e.project_id = facts.project_id and e.id = ${sql.ref(`facts.${end}`)}
    and e.removed_in is null and e.hidden = 0)`;
}

export const IS_OBSERVATION: Expression<SqlBool> = sql`text is not null and ${typeAt("subject_id")} is not null`;
export const HAS_ENDS: Expression<SqlBool> = sql`${typeAt("subject_id")} is not null
  and (object_id is null or ${typeAt("object_id")} is not null)`;

/** What a query may see of one project at one moment. Every row is read through one of its three queries. */
export class Snapshot {
  readonly view: View;
  readonly entities: Entities;
  readonly facts: Facts;
  /** Placeholders' too, until `observationsOf` leaves those out. */
  readonly observations: Facts;
  readonly mapping: Mapping;
  readonly #keys: Keys;
  readonly #at: number | AsOf;
  /** Names that the rows read so far have shown to exist. */
  readonly met = { types: new Set<string>(), keys: new Set<string>() };
  readonly #deadline: number;
  readonly #labels = new Map<string, string[]>();
  #types: Promise<{ name: string; entities: number }[]> | undefined;

  constructor(view: View, at: number | AsOf, milliseconds: number, keys?: Keys) {
    this.view = view;
    this.#deadline = performance.now() + milliseconds;
    this.#at = at;
    this.#keys = keys;
    this.mapping = new Mapping(view, keys);
    const { entity, fact, relation } = this.mapping;
    const selected = (columns: string[]) => distinct(columns).map((name) => (DERIVED[name] ?? name) as "id");
    const entities = view.open("entities").where("hidden", "=", 0).clearSelect();
    const facts = view.open("facts").where(holdingAt(at)).clearSelect().select(["id", "subject_id"]);
    this.entities = entities.select(["id", "type"]).select(selected(entity.columns));
    this.facts = facts.select(selected(["predicate", "object_id", ...fact.columns, ...relation.columns]));
    this.observations = facts.where("text", "is not", null).select(selected(fact.columns));
  }

  /** Where to read rows for a sieve. If the query's keys are known, the same rows serve both. */
  forSieve({ keys }: Sieve): Snapshot {
    return this.#keys ? this : new Snapshot(this.view, this.#at, this.#deadline - performance.now(), keys);
  }

  /** Whether the time allowed has run out. */
  get late(): boolean {
    return performance.now() > this.#deadline;
  }

  /** Each type with the number of its entities. */
  types(): Promise<{ name: string; entities: number }[]> {
    this.#types ??= labelCounts(this.view, "type").execute();
    return this.#types;
  }

  labelsOf(type: string): string[] {
    const labels = this.#labels.get(type) ?? labelsOf(type);
    this.#labels.set(type, labels);
    return labels;
  }

  async nodesOf(rows: readonly EntityRow[]): Promise<Node[]> {
    const found = await this.view.find("aliases", "entity_id", idsOf(rows.filter((row) => row.aliased)));
    found.sort((a, b) => a.id - b.id);
    const aliases = groupBy(found, (alias) => alias.entity_id);
    return rows.map((row) => {
      const names = aliases.get(row.id)?.map((alias) => alias.name);
      const properties = this.mapping.entity.properties(names ? { ...row, aliases: names } : row);
      return this.#meet(row, new Node(row.id, this.labelsOf(row.type), properties));
    });
  }

  /** Without those that lead to a placeholder. Ends that are `known` are not read again. */
  async relationshipsOf(rows: readonly FactRow[], known?: ReadonlyMap<number, Node>): Promise<Relationship[]> {
    const wanted = distinct(rows.flatMap((row) => [row.subject_id, row.object_id])).filter((id) => !known?.has(id));
    const ends = wanted.length > 0 ? await this.entities.where("id", "in", wanted).execute() : [];
    const read = byId(await this.nodesOf(ends));
    const nodeAt = (id: number): Node | undefined => known?.get(id) ?? read.get(id);
    return rows.flatMap((row) => {
      const from = nodeAt(row.subject_id);
      const to = row.object_id ? nodeAt(row.object_id) : NO_NODE;
      return from && to ? this.#meet(row, this.mapping.relationship(row, from, to)) : [];
    });
  }

  /** Without those of a placeholder. */
  async observationsOf(rows: readonly FactRow[]): Promise<Node[]> {
    if (rows.length === 0) return [];
    const subjects = this.view.open("entities").where("id", "in", distinct(rows.map((row) => row.subject_id)));
    const hidden = new Set(idsOf(await subjects.where("hidden", "!=", 0).clearSelect().select("id").execute()));
    return rows.filter((row) => !hidden.has(row.subject_id)).map((row) => this.#meet(row, this.mapping.factNode(row)));
  }

  #meet<Element extends Node | Relationship>(row: EntityRow | FactRow, element: Element): Element {
    if ("type" in element) this.met.types.add(element.type);
    if (row.properties) for (const key of element.properties.keys()) this.met.keys.add(key);
    return element;
  }
}
