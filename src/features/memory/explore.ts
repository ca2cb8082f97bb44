import { z } from "zod";
import { byId, chunks, distinct } from "../../base/lists.ts";
import { count, indent, quoted } from "../../base/text.ts";
import { optionalAsOf } from "../../base/time.ts";
import { endsOf } from "../../graph/facts.ts";
import type { Entity } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { callersNames } from "../../knowledge/entities/me.ts";
import { outdatedByField, outdatedByOf, outdatedNote } from "../../knowledge/facts/present.ts";
import { flowchart } from "../../knowledge/mermaid.ts";
import { newerFirst, pairRows } from "../../knowledge/pairs/unsettled.ts";
import { lostQuotesOf, QUOTE_GONE } from "../../knowledge/sources/lost-quotes.ts";
import { defineOp, type OpContext } from "../../ops/define.ts";
import { asOfField } from "../../ops/fields.ts";
import { cursorField, Page, pagingInput } from "../../ops/paging.ts";
import { MOST_PATHS, shortestPaths, type WalkRules, type WalkStep, walk } from "./walk.ts";

const DEFAULT_DEPTH = { around: 1, between: 6 };

const output = z.object({
  entities: z.array(z.object({ name: z.string(), type: z.string(), distance: z.int() })),
  relations: z.array(
    z.object({
      id: z.string(),
      from: z.string(),
      relation: z.string(),
      to: z.string(),
      outdatedBy: outdatedByField,
      quoteGone: z.literal(true).optional(),
    }),
  ),
  paths: z.array(z.array(z.string())).optional(),
  mermaid: z.string().optional(),
  cursor: cursorField,
});

type Explored = z.output<typeof output>;

export const explore = defineOp({
  name: "explore",
  summary: "Follow relations: the neighbourhood of an entity, or the shortest paths between two.",
  access: "reader",
  cli: { args: ["from", "to?"], examples: ["Mira --depth 2", "Mira Ledger --format mermaid"] },
  input: z.object({
    from: z.string().describe("Entity to start at"),
    to: z.string().optional().describe("Entity to find paths to"),
    depth: z
      .int()
      .min(0)
      .optional()
      .describe(`Most hops. Default ${DEFAULT_DEPTH.around}, or ${DEFAULT_DEPTH.between} with to`),
    relations: z.array(z.string()).optional().describe("Follow only these"),
    direction: z.enum(["out", "in", "both"]).optional().describe("Default both"),
    format: z.enum(["data", "mermaid"]).optional().describe("mermaid adds a diagram"),
    asOf: asOfField,
    ...pagingInput,
  }),
  output,

  async run({ from, to, depth, relations, direction = "both", format, ...input }, context) {
    const asOf = optionalAsOf(input.asOf);
    const page = new Page(input, context);
    const drawn = format === "mermaid";
    const found = await context.graph.read(async (view) => {
      const names = await callersNames(view, distinct([from, to]));
      const start = names.require(from, { accents: true });
      const rules = { at: asOf ?? view.now, direction, relations };
      if (to === undefined)
        return marked(view, await around(view, start, { ...rules, depth: depth ?? DEFAULT_DEPTH.around }, page, drawn));
      const goal = names.require(to, { accents: true });
      return marked(
        view,
        await between(view, start, goal, { ...rules, depth: depth ?? DEFAULT_DEPTH.between }, context),
      );
    });
    return {
      ...found,
      mermaid: drawn
        ? flowchart(
            found.entities.map(({ name }) => name),
            found.relations,
          )
        : undefined,
    };
  },

  text: ({ entities, relations, paths = [], mermaid }) =>
    mermaid ??
    [
      ...paths.map((path) => `Path: ${path.join(" > ")}`),
      ...entities.map(
        ({ name, type, distance }) => `${name} (${type || "not an entity yet"}, ${count(distance, "hop")})`,
      ),
      ...relations.map(
        ({ id, from, relation, to, outdatedBy, quoteGone }) =>
          `[${id}] ${from} -${relation}-> ${to}${outdatedBy ? ` (${outdatedNote(outdatedBy)})` : ""}${quoteGone ? ` (${QUOTE_GONE})` : ""}`,
      ),
    ]
      .map(indent)
      .join("\n"),
});

/** Marks the relations that may be outdated, and puts the newer first. */
async function marked(view: View, found: Explored): Promise<Explored> {
  const idOf = ({ id }: { id: string }): number => view.parseId("fact", id) ?? 0;
  const paired = await pairRows(view, "older_id", found.relations.map(idOf));
  const outdatedBy = await outdatedByOf(
    view,
    await view.find("facts", "id", distinct(paired.map((row) => row.older_id))),
  );
  const lost = await lostQuotesOf(
    view,
    found.relations.map((one) => ({ id: idOf(one) })),
  );
  return {
    ...found,
    relations: newerFirst(
      found.relations.map((one) => ({
        ...one,
        outdatedBy: outdatedBy.get(idOf(one)),
        quoteGone: lost.has(idOf(one)) || undefined,
      })),
    ),
  };
}

function showEntity(entity: Entity | undefined, distance: number): Explored["entities"][number] {
  return { name: entity?.name ?? "", type: entity?.type ?? "", distance };
}

function showLink(view: View, { link }: WalkStep, ends: Map<number, Entity>): Explored["relations"][number] {
  const [from = "", to = ""] = [link.subject_id, link.object_id].map((id) => ends.get(id)?.name);
  return { id: view.publicId("fact", link.id), from, relation: link.predicate, to };
}

const endsOfSteps = (view: View, steps: WalkStep[], known: Entity[]): Promise<Map<number, Entity>> =>
  endsOf(
    view,
    steps.map(({ link }) => ({ ...link, text: null })),
    known,
  );

async function around(view: View, start: Entity, rules: WalkRules, page: Page, drawn: boolean): Promise<Explored> {
  const [skip = 0] = page.from;
  const found: Explored = { entities: skip === 0 ? [showEntity(start, 0)] : [], relations: [] };
  const distances = new Map([[start.id, 0]]);
  const listed = new Set([start.id]);
  let passed = 0;
  for await (const level of walk(view, distances, rules)) {
    for (const steps of chunks(level, 200)) {
      const ends = passed + steps.length > skip ? await endsOfSteps(view, steps, [start]) : new Map<number, Entity>();
      for (const step of steps) {
        const arrivals = listed.has(step.to) ? [] : [showEntity(ends.get(step.to), distances.get(step.to) ?? 0)];
        listed.add(step.to);
        if (passed++ < skip) continue;
        const relation = showLink(view, step, ends);
        const diagram = drawn ? flowchart([], [relation]) : "";
        if (!page.take({ relation, arrivals, diagram }))
          return { ...found, cursor: page.more("relations", [passed - 1]) };
        found.relations.push(relation);
        found.entities.push(...arrivals);
      }
    }
  }
  return found;
}

async function between(
  view: View,
  start: Entity,
  goal: Entity,
  rules: WalkRules,
  { notice }: OpContext,
): Promise<Explored> {
  const all = await shortestPaths(view, start.id, goal.id, rules);
  if (all.length === 0)
    notice(`No path leads from ${quoted(start.name)} to ${quoted(goal.name)} within ${count(rules.depth, "hop")}.`);
  if (all.length > MOST_PATHS)
    notice(`Only ${MOST_PATHS} of the shortest paths are shown. Narrow them with relations or direction.`);
  const paths = all.slice(0, MOST_PATHS);
  const ends = await endsOfSteps(view, paths.flat(), [start]);
  const distances = new Map([
    [start.id, 0],
    ...paths.flatMap((path) => path.map(({ to }, hop) => [to, hop + 1] as const)),
  ]);
  const steps = byId(paths.flat().map((step) => ({ ...step, id: step.link.id })));
  return {
    entities: [...distances].map(([id, distance]) => showEntity(ends.get(id), distance)),
    relations: [...steps.values()].map((step) => showLink(view, step, ends)),
    paths: paths.map((path) => [start.name, ...path.map(({ to }) => ends.get(to)?.name ?? "")]),
  };
}
