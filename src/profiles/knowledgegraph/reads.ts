import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { byText } from "../../base/lists.ts";
import { findEntities } from "../../features/recall/index.ts";
import { byName, tagsOf } from "../../graph/entities.ts";
import { unwrap } from "../../ops/arguments.ts";
import { limited, type Op } from "../../ops/define.ts";
import { entitiesNamed } from "../calls.ts";
import {
  type GraphOf,
  graphWithin,
  type PlainEntity,
  type PlainRelation,
  plainGraph,
  wholeGraph,
} from "../plain-graph.ts";
import { defineTool } from "./tool.ts";

/** The plain graph with each entity's tags, and with relations in the order of their three names. */
interface TaggedGraph {
  entities: (PlainEntity & { tags: string[] })[];
  relations: PlainRelation[];
}

const taggedGraph: GraphOf<TaggedGraph> = async (view, entities, facts) => {
  const plain = await plainGraph(view, entities, facts);
  const tags = entities.map(tagsOf);
  return {
    entities: plain.entities.map((entity, index) => ({ ...entity, tags: tags[index] ?? [] })),
    relations: plain.relations.sort(
      (a, b) => byText(a.from, b.from) || byText(a.to, b.to) || byText(a.relationType, b.relationType),
    ),
  };
};

const sizeOf = ({ entities, relations }: TaggedGraph): string =>
  `${entities.length} entities, ${relations.length} relations`;

const readGraph = defineTool({
  name: "read_graph",
  summary: "Return a project's whole graph. On a large one, use search_knowledge instead.",
  access: "reader",
  input: z.object({}),
  async run(_, { graph }) {
    const payload = await graph.read((view) => wholeGraph(view, taggedGraph, byName));
    return { status: `📊 GRAPH OVERVIEW: ${sizeOf(payload)}`, payload };
  },
});

const openNodes = defineTool({
  name: "open_nodes",
  summary: "Return entities by their exact names, with the relations between them.",
  access: "reader",
  input: z.object({ names: z.array(z.string()).describe("Names of the entities") }),
  async run({ names }, { graph }) {
    const payload = await graph.read(async (view) =>
      graphWithin(view, (await entitiesNamed(view, names)).sort(byName), taggedGraph),
    );
    const { entities, relations } = payload;
    return { status: `📋 RETRIEVED: ${entities.length} entities with ${relations.length} interconnections`, payload };
  },
});

const searchInput = z.object({
  query: z
    .array(limited("fact"))
    .min(1, "must hold at least one query")
    .optional()
    .describe(
      "Phrases to look for, each on its own. One may be sent as a plain string. Needed unless exactTags is given",
    ),
  searchMode: z.enum(["exact", "fuzzy"]).default("exact").describe("fuzzy also finds misspellings. Default: exact"),
  fuzzyThreshold: z.number().min(0).max(1).default(0.3).describe("From 0 to 1; higher is stricter. Default: 0.3"),
  exactTags: z.array(z.string()).default([]).describe("Only entities with these whole, case-sensitive tags"),
  tagMatchMode: z.enum(["any", "all"]).default("any").describe("How exactTags combine. Default: any"),
  page: z.int().min(0).default(0).describe("Counted from 0"),
  pageSize: z.int().min(1).max(1000).default(100).describe("From 1 to 1000. Default: 100"),
});

/** A schema may have only one type, so a list is advertised. A string is one query, unless it is a list sent as JSON. */
function queryAsList(args: Record<string, unknown>): Record<string, unknown> {
  if (typeof args.query !== "string") return args;
  const list = z.array(z.string()).min(1).safeParse(unwrap(args.query));
  return { ...args, query: list.data ?? [args.query] };
}

function labelOf({ query = [], searchMode, exactTags }: z.output<typeof searchInput>): string {
  const kind = exactTags.length > 0 ? `tag search (${exactTags.join(", ")})` : `${searchMode} search`;
  if (query.length > 1) return `${kind} for ${query.length} queries`;
  return exactTags.length > 0 ? kind : `${kind} "${query[0]}"`;
}

const searchKnowledge = defineTool({
  name: "search_knowledge",
  summary:
    "Find entities by text in their name, type, observations or tags, or by exact tags, a page at a time. " +
    "Search before creating an entity, and try fuzzy if exact finds nothing.",
  access: "reader",
  adapt: queryAsList,
  input: searchInput,
  async run(input, { graph, runtime }) {
    const { query = [""], searchMode, fuzzyThreshold, exactTags, tagMatchMode, page, pageSize } = input;
    const isBlank = query.some((text) => text.trim() === "");
    if (isBlank && exactTags.length === 0)
      throw invalid("query is missing or blank.", "Give text to look for, or search by exactTags.");
    const { found, totalCount } = await graph.read(async (view) => {
      const { entities, total } = await findEntities(runtime.db, view, {
        queries: isBlank ? [] : query,
        threshold: searchMode === "fuzzy" ? fuzzyThreshold : undefined,
        filter: { tags: exactTags, all: tagMatchMode === "all" },
        offset: page * pageSize,
        limit: pageSize,
      });
      return { found: await graphWithin(view, entities, taggedGraph), totalCount: total };
    });
    const totalPages = Math.ceil(totalCount / pageSize);
    const hasNextPage = page < totalPages - 1;
    const pagination = { currentPage: page, pageSize, totalCount, totalPages, hasNextPage, hasPreviousPage: page > 0 };
    const next = hasNextPage ? `For more, search again with page=${page + 1}.` : "There is no next page.";
    return {
      status: `🔍 SEARCH RESULTS: Found ${sizeOf(found)} (${labelOf(input)})`,
      notes: [
        `This is page=${page} of ${totalPages} pages, counted from 0, with ${totalCount} matches in all. ${next}`,
      ],
      payload: { ...found, pagination },
    };
  },
});

export const reads: Op[] = [searchKnowledge, readGraph, openNodes];
