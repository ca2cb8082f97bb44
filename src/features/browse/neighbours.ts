import { z } from "zod";
import { byId, byPosition, distinct, idsOf } from "../../base/lists.ts";
import { indent } from "../../base/text.ts";
import { endsOf } from "../../graph/facts.ts";
import { type Entity, type Fact, STANDINGS } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { newestEntities } from "./entities.ts";
import { newestFacts } from "./entity.ts";
import { labelFilters, labelTest } from "./labels.ts";
import { exactCounts, headingLine, node, nodesOf, requireEntity } from "./nodes.ts";
import { cut, DEFAULT_LIMIT, pageInput, WINDOW } from "./pages.ts";

const LINKS_A_NODE = 4;

const link = z.object({
  id: z.string(),
  from: z.string().describe("A node's id"),
  to: z.string().describe("A node's id"),
  relation: z.string(),
  validFrom: z.string().optional(),
  validUntil: z.string().optional(),
  standing: z.enum(STANDINGS),
});

type EntityTest = ((entity: Entity) => boolean) | undefined;

interface Subgraph {
  entities: Entity[];
  links: Fact[];
}

export const neighbours = defineOp({
  name: "neighbours",
  summary: "Give part of the graph to draw: one entity's links, newest first, or the newest entities and theirs.",
  access: "reader",
  cli: { unlisted: true, args: ["name?"], examples: ["", "Mira --types person"] },
  input: z.object({
    name: z.string().optional().describe("The entity in the centre, which filters never hide"),
    ...labelFilters,
    ...pageInput,
  }),
  output: z.object({
    centre: z.string().optional().describe("Its node's id"),
    degree: z.int().optional().describe("All of the centre's links, whatever the filters and the page"),
    nodes: z.array(node),
    links: z.array(link).describe("Ended ones included"),
    cursor: cursorField,
  }),

  async run({ name, limit = DEFAULT_LIMIT, cursor, ...filters }, context) {
    const page = new Page({ cursor }, context);
    const test = labelTest(filters);
    return context.graph.read(async (view) => {
      const centre = name === undefined ? undefined : await requireEntity(view, name);
      const { entities, links, next } = centre
        ? await around(view, centre, test, limit, page.from[0])
        : await start(view, test, limit, page.from[0]);
      return {
        centre: centre && view.publicId("entity", centre.id),
        degree: centre && (await exactCounts(view, centre)).links,
        nodes: await nodesOf(view, entities),
        links: links.map((fact) => ({
          id: view.publicId("fact", fact.id),
          from: view.publicId("entity", fact.subject_id),
          to: view.publicId("entity", fact.object_id ?? 0),
          relation: fact.predicate ?? "",
          validFrom: fact.valid_from ?? undefined,
          validUntil: fact.valid_until ?? undefined,
          standing: STANDINGS[fact.standing] ?? "unreviewed",
        })),
        cursor: next && page.more(centre ? "links" : "entities", [next.position]),
      };
    });
  },

  text({ nodes, links }) {
    const names = new Map(nodes.map(({ id, name }) => [id, name]));
    const lines = links.map(({ from, relation, to }) => `${names.get(from)} -${relation}-> ${names.get(to)}`);
    return [...nodes.map(headingLine), ...lines].map(indent).join("\n") || "No entities.";
  },
});

async function around(
  view: View,
  centre: Entity,
  test: EntityTest,
  limit: number,
  from?: number,
): Promise<Subgraph & { next?: Fact }> {
  const asked = test ? WINDOW : limit + 1;
  const rows = await newestFacts(view, centre, { only: "links", asked, from });
  const known = await endsOf(view, rows, [centre]);
  const other = (fact: Fact): Entity =>
    known.get(fact.subject_id === centre.id ? (fact.object_id ?? 0) : fact.subject_id) ?? centre;
  const { items, next } = cut(rows, { asked, limit }, (fact) => test?.(other(fact)) ?? true);
  return { entities: distinct([centre, ...items.map(other)]), links: items, next };
}

/** The newest entities, and as many again of those that they are linked to. */
async function start(
  view: View,
  test: EntityTest,
  limit: number,
  from?: number,
): Promise<Subgraph & { next?: Entity }> {
  const asked = test ? WINDOW : 2 * limit + 1;
  const passes = (entity: Entity): boolean => !entity.hidden && (test?.(entity) ?? true);
  const { items, next } = cut(await newestEntities(view, from).limit(asked).execute(), { asked, limit }, passes);
  const some = view
    .open("facts")
    .where("predicate", "is not", null)
    .limit(limit * LINKS_A_NODE);
  const outgoing = await some.where("subject_id", "in", idsOf(items)).execute();
  const incoming = await some.where("object_id", "in", idsOf(items)).execute();
  const links = [...byId([...outgoing, ...incoming]).values()].sort(byPosition);
  const shown = byId([...(await endsOf(view, links, items)).values()].filter(passes).slice(0, 2 * limit));
  return {
    entities: [...shown.values()],
    links: links.filter((fact) => shown.has(fact.subject_id) && shown.has(fact.object_id ?? 0)),
    next,
  };
}
