import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { sum } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { parseTime } from "../../base/time.ts";
import {
  countConcepts,
  countTriples,
  findConcepts,
  type Level,
  type Run,
  readRun,
  SEARCH_TYPES,
  searchTriples,
  startRun,
} from "../../features/extraction/index.ts";
import { spendingOf } from "../../features/spending/index.ts";
import { searchService } from "../../knowledge/search.ts";
import { defineOp, filled, limited, type Op, type OpContext } from "../../ops/define.ts";
import { pretty, type Tool } from "../calls.ts";
import { asPipeline, asTriple, asUsage, isoOrNull } from "./shapes.ts";

/** Its result is `{data}`, and its text that data as JSON. The text must stay JSON, so notices go to the log. */
export function defineTool<Input extends z.ZodObject>({ run, ...tool }: Tool<Input, unknown>): Op {
  return defineOp({
    ...tool,
    foreign: { bare: true },
    output: z.object({ data: z.unknown() }),
    run: async (input, context) => ({
      data: await run(input, { ...context, notice: (text) => context.runtime.log.warn({}, text) }),
    }),
    text: ({ data }) => pretty(data),
  });
}

const MOST_CONCEPTS = 50;
const share = z.number().min(0).max(1);

export async function requireRun({ graph }: OpContext, id: string): Promise<Run> {
  const run = await graph.read((view) => readRun(view, id.trim().toLowerCase()));
  if (run) return run;
  throw new CairnError("unknown_job", {
    kind: "not_found",
    message: `There is no job ${quoted(id)}.`,
    fix: "Give the parentJobId that process_knowledge returned.",
  });
}

export const processKnowledge = defineTool({
  name: "process_knowledge",
  summary: "Store a text, and draw triples and concepts from it in the background.",
  guidance: "It returns at once. Follow the work with get_pipeline_status.",
  access: "agent",
  input: z.object({
    text: filled().describe("The document or conversation"),
    source: filled(limited("name")).describe("A name for it, such as a file name or a thread's id"),
    source_type: limited("name").optional().describe("Its kind, such as thread, file or manual. Default: thread"),
    source_date: z.string().optional().describe("The ISO date or time when it was written. Default: now"),
  }),
  async run({ text, source, source_type: sourceType, source_date: date }, context) {
    const sourceDate = date ? parseTime(date, "source_date").text : new Date().toISOString();
    const run = await startRun(context, { text, source, sourceType: sourceType || "thread", sourceDate });
    return {
      message: "The text is stored, and its triples are being extracted.",
      parentJobId: run.id,
      estimatedTime:
        context.runtime.settings.llm === "none" ? "A few seconds" : "About a minute for each 12,000 characters",
      stages: {
        extraction: "Draws triples from the text",
        concepts: "Then groups their entities, events and predicates under concepts",
        deduplication: "Then merges repeats",
      },
      status: asPipeline(run),
    };
  },
});

export const getPipelineStatus = defineTool({
  name: "get_pipeline_status",
  summary: "Show how far each stage of a process_knowledge call has come.",
  access: "reader",
  input: z.object({ parentJobId: filled().describe("As process_knowledge returned it") }),
  run: async ({ parentJobId }, context) => asPipeline(await requireRun(context, parentJobId)),
});

export const searchKnowledgeGraph = defineTool({
  name: "search_knowledge_graph",
  summary: "Find triples by their entities, predicates, meaning and concepts, best first.",
  access: "reader",
  input: z.object({
    query: filled().describe("Words or a question"),
    limit: z.int().min(1).max(100).optional().describe("The most results, from 1 to 100. Default: 10"),
    threshold: share.optional().describe("The least similarity in meaning, from 0 to 1. Default: 0"),
    searchTypes: z.array(z.enum(SEARCH_TYPES)).optional().describe("The searches to make. Default: all four"),
    weights: z
      .object({ entity: share, relationship: share, semantic: share, concept: share })
      .partial()
      .optional()
      .describe("How much each search counts, from 0 to 1. Default: 0.3, 0.2, 0.3 and 0.2"),
  }),
  async run({ limit = 10, threshold, ...search }, context) {
    const found = await searchTriples(context, {
      ...search,
      limit,
      threshold: threshold ?? context.runtime.settings.minScore,
    });
    return found.map(({ triple, scores, searchTypes }) => ({ triple: asTriple(triple), scores, searchTypes }));
  },
});

export const searchConcepts = defineTool({
  name: "search_concepts",
  summary: "Find the concepts whose name contains a text.",
  access: "reader",
  input: z.object({
    query: filled().describe("Part of a concept's name"),
    abstraction: z
      .enum(["high", "medium", "low"])
      .optional()
      .describe("Only broad themes (high), fields (medium) or specific kinds (low)"),
  }),
  // Results spell the level in capitals, so that is what a model sends back.
  adapt: ({ abstraction, ...rest }) => ({
    ...rest,
    abstraction: typeof abstraction === "string" ? abstraction.toLowerCase() : abstraction,
  }),
  run: ({ query, abstraction }, { graph }) =>
    graph.read((view) =>
      findConcepts(view, {
        containing: query,
        level: abstraction?.toUpperCase() as Level | undefined,
        limit: MOST_CONCEPTS,
      }),
    ),
});

export const getStats = defineTool({
  name: "get_knowledge_graph_stats",
  summary: "Count the triples and concepts, and what the models have cost.",
  access: "reader",
  input: z.object({}),
  async run(_, { graph, runtime: { db, use } }) {
    const search = use(searchService);
    const database = { engine: db.dialect, sizeBytes: await db.size() };
    return graph.read(async (view) => {
      const triplesByType = await countTriples(view);
      const conceptsByLevel = await countConcepts(view);
      const { byOperation, ...spent } = await spendingOf(view);
      const operations = Object.entries(byOperation).map(([name, spending]) => [name, asUsage(spending)]);
      return {
        totalTriples: sum(Object.values(triplesByType)),
        totalConcepts: sum(Object.values(conceptsByLevel)),
        triplesByType,
        lastUpdated: isoOrNull(view.now),
        conceptsByLevel,
        totalVectors: (await search.progress(view))?.embedded ?? 0,
        database,
        tokenUsage: { ...asUsage(spent), byOperation: Object.fromEntries(operations) },
      };
    });
  },
});
