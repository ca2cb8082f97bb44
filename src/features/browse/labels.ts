import { type Expression, expressionBuilder, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import { z } from "zod";
import { chunks, distinct } from "../../base/lists.ts";
import { head } from "../../base/text.ts";
import type { Tables } from "../../db/database.ts";
import { ALL_IDS, type Derived, openRows, tallySteps } from "../../graph/derived.ts";
import { tagsOf } from "../../graph/entities.ts";
import type { Entity } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Follower } from "../../graph/writer.ts";

type Label = Tables["labels"];
type Counted = z.output<typeof labelList>[number];

const MOST_READ = 1000;
const MOST_LISTED = 100;

/** Short enough for any index. */
const KEPT_UNITS = 200;
const shortened = (label: string): string => head(label, KEPT_UNITS);

/** Whether a counted name may be only the start of a type or tag. */
export const mayBeShortened = (name: string): boolean => name.length >= KEPT_UNITS - 1;

export const labelList = z.array(z.object({ name: z.string(), entities: z.int() }));

export const labelFilters = {
  types: z.array(z.string()).optional().describe("Only entities of one of these types"),
  tags: z.array(z.string()).optional().describe("Only entities with one of these tags"),
};

export type LabelFilters = z.output<z.ZodObject<typeof labelFilters>>;

/** Undefined if every entity would pass. */
export function labelTest({ types = [], tags = [] }: LabelFilters): ((entity: Entity) => boolean) | undefined {
  if (types.length + tags.length === 0) return undefined;
  const among = (wanted: string[]): ((labels: string[]) => boolean) => {
    const set = new Set(wanted.map(shortened));
    return (labels) => set.size === 0 || labels.some((label) => set.has(shortened(label)));
  };
  const [typed, tagged] = [among(types), among(tags)];
  return (entity) => typed([entity.type]) && tagged(tagsOf(entity));
}

/** `labelTest` as a condition on the entities table. */
export function labelled({ types = [], tags = [] }: LabelFilters): Expression<SqlBool> {
  const eb = expressionBuilder<Tables, "entities">();
  const isType = (type: string): Expression<SqlBool> =>
    mayBeShortened(type) ? sql`substr(type, 1, ${sql.lit([...type].length)}) = ${type}` : eb("type", "=", type);
  function hasTag(tag: string): Expression<SqlBool> {
    const item = JSON.stringify(tag).slice(0, mayBeShortened(tag) ? -1 : undefined);
    // Both databases have replace, which unlike SQLite's LIKE tells case.
    return eb.or(["[", ","].map((lead) => sql<SqlBool>`replace(tags, ${lead + item}, '') <> tags`));
  }
  // In halves, as SQLite limits an expression's depth.
  const anyOf = (all: Expression<SqlBool>[]): Expression<SqlBool> =>
    eb.or(all.length > 2 ? Array.from(chunks(all, Math.ceil(all.length / 2)), anyOf) : all);
  const wanted = [types.map(shortened).map(isType), tags.map(shortened).map(hasTag)];
  return eb.and(wanted.filter(({ length }) => length > 0).map(anyOf));
}

const LABELLED = ["project_id", "type", "tags", "hidden"] as const;

function labelRows(entity: Pick<Entity, (typeof LABELLED)[number]> | undefined): Label[] {
  if (!entity || entity.hidden) return [];
  const rows = (kind: Label["kind"], names: string[]): Label[] =>
    distinct(names.map(shortened)).map((name) => ({ project_id: entity.project_id, kind, name, uses: 1 }));
  return [...rows("type", [entity.type]), ...rows("tag", tagsOf(entity))];
}

async function* allLabels(view: View): AsyncGenerator<Label[]> {
  for await (const entities of openRows(view, "entities", ALL_IDS, LABELLED)) yield entities.flatMap(labelRows);
}

export const labelTallies: Derived = {
  name: "tallies",
  version: 1,
  steps: (view) => tallySteps(view, "labels", ["kind", "name"], allLabels),
};

export const countLabels: Follower = async ({ session, project }, { entities }) => {
  const shifts = new Map<string, Label>();
  function shift(entity: Entity | undefined, by: number): void {
    for (const row of labelRows(entity)) {
      const key = `${row.kind} ${row.name}`;
      shifts.set(key, { ...row, uses: (shifts.get(key)?.uses ?? 0) + by });
    }
  }
  for (const { before, after } of entities) {
    shift(before, -1);
    shift(after, 1);
  }
  const rows = [...shifts.values()].filter(({ uses }) => uses !== 0);
  if (rows.length === 0) return;
  await session.insert("labels", rows, ["project_id", "kind", "name"], ["uses"]);
  for (const kind of ["type", "tag"] as const) {
    const fewer = rows.filter((row) => row.kind === kind && row.uses < 0).map(({ name }) => name);
    if (fewer.length === 0) continue;
    await session.sql
      .deleteFrom("labels")
      .where("project_id", "=", project.id)
      .where("kind", "=", kind)
      .where("name", "in", fewer)
      .where("uses", "<=", 0)
      .execute();
  }
};

/** Every type or tag with the number of its entities, in name order. */
export function labelCounts(view: View, kind: Label["kind"]): SelectQueryBuilder<Tables, "labels", Counted> {
  return view.session.sql
    .selectFrom("labels")
    .select(["name", "uses as entities"])
    .where("project_id", "=", view.project.id)
    .where("kind", "=", kind)
    .orderBy("name");
}

/** Most used first. */
export async function labelsInUse(view: View, kind: Label["kind"]): Promise<Counted[]> {
  const labels = await labelCounts(view, kind).limit(MOST_READ).execute();
  return labels.sort((a, b) => b.entities - a.entities).slice(0, MOST_LISTED);
}
