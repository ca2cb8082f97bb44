import { type Expression, type RawBuilder, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import { byId, distinct, groupBy, idsOf } from "../../../base/lists.ts";
import type { Tables } from "../../../db/database.ts";
import { holdingAt } from "../../../graph/facts.ts";
import type { View } from "../../../graph/view.ts";
import { labelCounts } from "../../browse/index.ts";
import type { Node, Relationship } from "../values/value.ts";
import {
  ENTITY_COLUMNS,
  type EntityRow,
  entityNode,
  FACT_COLUMNS,
  type FactRow,
  factNode,
  hasFact,
  labelsOf,
  relation,
} from "./mapping.ts";

type Entities = SelectQueryBuilder<Tables, "entities", EntityRow>;
export type Facts = SelectQueryBuilder<Tables, "facts", FactRow>;

const ALIASED = sql<number | null>`(select max(a.entity_id) from aliases a
  where a.project_id = entities.project_id and a.entity_id = entities.id and a.removed_in is null)`.as("aliased");
const LEARNED_AT = sql<number | null>`(select c.at from changes c
  where c.project_id = facts.project_id and c.id = facts.learned_in)`.as("learned_at");

/** The type of the entity at one end of a fact, or null if that is a placeholder. */
export function typeAt(end: "subject_id" | "object_id"): RawBuilder<string | null> {
  return sql`(select e.type from entities e where e.project_id = facts.project_id and e.id = ${sql.ref(`facts.${end}`)}
    and e.removed_in is null and e.hidden = 0)`;
}

export const IS_OBSERVATION: Expression<SqlBool> = sql`text is not null and ${typeAt("subject_id")} is not null`;
export const HAS_ENDS: Expression<SqlBool> = sql`${typeAt("subject_id")} is not null
  and (object_id is null or ${typeAt("object_id")} is not null)`;

/** What a query may see of one project at one moment. Every row is read through `entities` or `facts`. */
export class Snapshot {
  readonly view: View;
  readonly entities: Entities;
  readonly facts: Facts;
  /** Names that the rows read so far have shown to exist. */
  readonly met = { types: new Set<string>(), keys: new Set<string>() };
  readonly #deadline: number;
  readonly #labels = new Map<string, string[]>();
  #types: Promise<{ name: string; entities: number }[]> | undefined;

  constructor(view: View, at: number, milliseconds: number) {
    this.view = view;
    this.#deadline = performance.now() + milliseconds;
    this.entities = view
      .open("entities")
      .where("hidden", "=", 0)
      .clearSelect()
      .select([...ENTITY_COLUMNS, ALIASED]);
    this.facts = view
      .open("facts")
      .where(holdingAt(at))
      .clearSelect()
      .select([...FACT_COLUMNS, LEARNED_AT]);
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
    const found = await this.view.find("aliases", "entity_id", idsOf(rows.filter((row) => row.aliased !== null)));
    found.sort((a, b) => a.id - b.id);
    const aliases = groupBy(found, (alias) => alias.entity_id);
    return rows.map((row) => {
      const names = aliases.get(row.id)?.map((alias) => alias.name) ?? [];
      return this.#meet(row, entityNode(this.view, row, this.labelsOf(row.type), names));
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
      if (!from) return [];
      if (row.object_id === null) return this.#meet(row, hasFact(this.view, row, from));
      const to = nodeAt(row.object_id);
      return to ? this.#meet(row, relation(this.view, row, from, to)) : [];
    });
  }

  observationsOf(rows: readonly FactRow[]): Node[] {
    return rows.map((row) => this.#meet(row, factNode(this.view, row)));
  }

  #meet<Element extends Node | Relationship>(row: EntityRow | FactRow, element: Element): Element {
    if ("type" in element) this.met.types.add(element.type);
    if (row.properties !== null) for (const key of element.properties.keys()) this.met.keys.add(key);
    return element;
  }
}
