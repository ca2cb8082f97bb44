import { z } from "zod";
import { indent } from "../../base/text.ts";
import { iso, optionalAsOf } from "../../base/time.ts";
import { STANDINGS } from "../../graph/schema.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page } from "../../ops/paging.ts";
import { labelFilters } from "./labels.ts";
import { headingLine, node, nodesOf, requireEntity } from "./nodes.ts";
import { amount, DEFAULT_LIMIT, pageInput } from "./pages.ts";
import { around, opening, relationKey } from "./subgraph.ts";

const link = z.object({
  id: z.string(),
  from: z.string().describe("A node's id"),
  to: z.string().describe("A node's id"),
  relation: z.string(),
  relationKey: z.string().describe("The same for every spelling of the relation"),
  validFrom: z.string().optional(),
  validUntil: z.string().optional(),
  standing: z.enum(STANDINGS),
});

export const neighbours = defineOp({
  name: "neighbours",
  summary: "Give part of the graph to draw: one entity's links, newest first, or the newest entities and theirs.",
  access: "reader",
  cli: { unlisted: true, args: ["name?"], examples: ["", "Mira --types person"] },
  input: z.object({
    name: z.string().optional().describe("The entity in the centre, which filters never hide"),
    ...labelFilters,
    relations: z.array(z.string()).optional().describe("Only links with one of these relations"),
    asOf: z.string().optional().describe("ISO date: only links that held then. Without it, ended ones are included"),
    ...pageInput,
  }),
  output: z.object({
    centre: z.string().optional().describe("Its node's id"),
    degree: z.int().optional().describe("All of the centre's links, whatever the filters and the page"),
    matching: amount.describe(
      "The centre's links that pass the filters. With no centre, such entities from this page on",
    ),
    relations: z.array(z.string()).describe("The keys of all the centre's relations, or else of the project's"),
    dates: z.object({ first: z.string(), last: z.string() }).optional().describe("When links here begin and end"),
    moreLinks: z.boolean().optional().describe("With no centre: these nodes have more links among them"),
    nodes: z.array(node),
    links: z.array(link),
    cursor: cursorField,
  }),

  async run({ name, relations = [], asOf, limit = DEFAULT_LIMIT, cursor, ...labels }, context) {
    const page = new Page({ cursor }, context);
    const wanted = {
      labels,
      relations: relations.map(relationKey),
      asOf: optionalAsOf(asOf),
      limit,
      from: page.from[0],
    };
    return context.graph.read(async (view) => {
      const centre = name === undefined ? undefined : await requireEntity(view, name);
      const { entities, links, next, dates, ...counts } = await (centre
        ? around(view, centre, wanted)
        : opening(view, wanted));
      return {
        centre: centre && view.publicId("entity", centre.id),
        ...counts,
        dates: dates && { first: iso(dates.first), last: iso(dates.last) },
        nodes: await nodesOf(view, entities),
        links: links.map((fact) => ({
          id: view.publicId("fact", fact.id),
          from: view.publicId("entity", fact.subject_id),
          to: view.publicId("entity", fact.object_id ?? 0),
          relation: fact.predicate ?? "",
          relationKey: relationKey(fact.predicate ?? ""),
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
