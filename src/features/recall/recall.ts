import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { onClock, optionalAsOf } from "../../base/time.ts";
import type { View } from "../../graph/view.ts";
import { frame } from "../../knowledge/frame.ts";
import { metadataFilter, storedMetadata } from "../../knowledge/metadata.ts";
import { defineOp, limited, type OpContext } from "../../ops/define.ts";
import { asOfField, sinceField } from "../../ops/fields.ts";
import { hint } from "../../ops/hints.ts";
import { cursorField, Page, pagingInput } from "../../ops/paging.ts";
import { allWeights, type Weights, weightsSchema } from "../../settings/weights.ts";
import { briefingPages, MARK_LENGTH } from "./briefing/pages.ts";
import { type Briefed, briefedSchema, linesOf } from "./briefing/sections.ts";
import { KINDS } from "./indexes/tables.ts";
import { type Result, resultLine, showResults } from "./presentation/results.ts";
import { chronicle, onlyTime } from "./ranking/chronicle.ts";
import { stretchOf } from "./ranking/dated.ts";
import { type FilterRequest, type Hit, makeFilter } from "./ranking/filter.ts";
import { withFormer } from "./ranking/former.ts";
import { listing } from "./ranking/listing.ts";
import { SCALE } from "./ranking/model.ts";
import { parse, topicOf } from "./ranking/question.ts";
import { RERANKED, rerank } from "./ranking/rerank.ts";
import { type SearchRequest, search } from "./ranking/search.ts";
import { reachesBack } from "./ranking/timely.ts";
import { embedQuery } from "./vectors/index.ts";
import { indexerService } from "./vectors/indexers.ts";
import type { QueryVector } from "./vectors/nearest.ts";

export const DEFAULT_LIMIT = 10;
/** Bounds the work of one call; the cursor gives the rest. */
const MOST_A_PAGE = 5000;
/** A cursor holds a stage and a place for each project searched. This stage means that one has no more. */
const EXHAUSTED = 99;

const WEAK = "Nothing stored is likely to answer this. These come closest:";

type Ranked = Hit & { result: Result };

export const recall = defineOp({
  name: "recall",
  summary: "Search memory for facts, passages and entities, best first.",
  guidance:
    "Call it at the start of every chat with no query, for a briefing. Call it again, in plain words, before you answer " +
    "or ask anything that may depend on the user, their people, projects or past.",
  access: "reader",
  cli: { args: ["query?"], examples: ['"who leads billing"', "tea --types person --as-of 2024-01-01", ""] },
  input: z.object({
    query: limited("query").optional().describe("A question or a few words"),
    limit: z.int().min(1).optional().describe(`Results a page. Default ${DEFAULT_LIMIT}`),
    asOf: asOfField,
    since: sinceField.describe("Only what was said, learned or begun since: ISO date, or a span such as 7d"),
    until: z.string().optional().describe("Likewise, up to"),
    source: z.string().optional().describe("Only from this source"),
    kinds: z.array(z.enum(KINDS)).optional().describe("Only these"),
    types: z.array(z.string()).optional().describe("Only entities of these types, and their facts"),
    tags: z.array(z.string()).optional().describe("Likewise, with any of these tags"),
    metadata: metadataFilter,
    weights: weightsSchema.optional().describe("Rarely needed: what each signal counts. Default 1"),
    ...pagingInput,
  }),
  output: z.object({
    results: z.array(briefedSchema),
    beyond: z.string().optional().describe("With a briefing: what else is stored"),
    weak: z.boolean().optional().describe("Nothing stored is likely to answer"),
    cursor: cursorField,
  }),

  async run(
    { query = "", limit, asOf, since, until, source, kinds, types, tags, metadata, weights, ...paging },
    context,
  ) {
    const during = stretchOf(since, until, Date.now());
    const narrowed = {
      asOf: optionalAsOf(asOf),
      during,
      source,
      kinds,
      types,
      tags,
      metadata: storedMetadata(metadata) ? metadata : undefined,
    };
    const page = new Page(paging, context);
    const asked = query.trim()
      ? await prepare(query, allWeights(context.runtime.settings.weights, weights), context)
      : undefined;
    const isNarrowed = Object.values(narrowed).some((one) => (Array.isArray(one) ? one.length > 0 : one !== undefined));
    const briefed = asked || isNarrowed ? undefined : await briefingPages(context, page.from.slice(0, MARK_LENGTH));
    const { waiting = [] } = briefed ?? {};
    const places = page.from.slice(briefed ? MARK_LENGTH : 0);
    const size = Math.min(limit ?? (waiting.length || DEFAULT_LIMIT), MOST_A_PAGE);
    const isOver = during !== undefined && during.until <= onClock(Date.now());
    const wanted: FilterRequest = { ...narrowed, ended: asked ? isOver || reachesBack(asked.parsed) : !!during };
    const reranker = asked?.weights.reranker && !onlyTime(asked) ? context.runtime.models.reranker : undefined;
    let lists: Ranked[][] = [];
    for (const [index, project] of distinct([context.graph.scope.project, context.fallbackProject]).entries()) {
      const [stage = 0, place = 0] = places.slice(index * 2);
      const graph = index === 0 ? context.graph : context.graph.in(project);
      const read = (from: number, most: number): Promise<Ranked[]> =>
        graph.read((view) =>
          find(
            view,
            asked && { ...asked, vector: asked.vectors?.get(project) },
            wanted,
            [stage, from],
            most,
            briefed?.ids,
          ),
        );
      let list: Ranked[] = [];
      if (stage !== EXHAUSTED && asked && reranker && place < RERANKED) {
        const reranked = await rerank(
          reranker,
          query,
          await read(0, RERANKED + size + 1),
          asked.weights.reranker,
          context,
        );
        list = reranked.filter(({ at: [, rank] }) => rank >= place);
      } else if (stage !== EXHAUSTED) list = await read(place, Math.max(0, size - waiting.length) + 1);
      lists.push(index === 0 ? list : list.map((item) => ({ ...item, result: { ...item.result, project } })));
    }

    const isSure = lists.some(([best]) => best && (best.confidence ?? 0) >= 0);
    const weak = (asked && page.from.length === 0 && !isSure) || undefined;
    if (isSure) lists = lists.map((list) => list.filter(({ loose, confidence = 0 }) => !loose || confidence >= 0));
    const results: Briefed[] = [];
    const beyond = page.from.length === 0 && waiting.length > 0 ? briefed?.ending : undefined;
    if (beyond) page.spend(beyond);
    for (;;) {
      const best = lists.reduce((a, b) => (b[0] && (!a[0] || worth(b[0]) > worth(a[0])) ? b : a));
      const result = waiting[results.length] ?? best[0]?.result;
      if (!result) return { results, weak, beyond };
      const taken = results.length < size && page.take(result);
      if (!taken) {
        const next = results.length < waiting.length ? [] : lists.flatMap(([item]) => item?.at ?? [EXHAUSTED, 0]);
        const mark = briefed?.mark(Math.min(results.length, waiting.length)) ?? [];
        return { results, weak, beyond, cursor: page.more("results", [...mark, ...next]) };
      }
      if (results.push(taken) > waiting.length) best.shift();
    }
  },

  text({ results, weak, beyond }) {
    if (results.length === 0) return hint("Nothing found.");
    if (beyond) return frame(linesOf(results), beyond);
    return [...(weak ? [hint(WEAK)] : []), ...results.map(resultLine)].join("\n");
  },
});

/** A score is partly relative to its project's best, so projects are compared by how likely each is to have an answer too. */
const worth = ({ score, confidence = 0 }: Hit): number => score * Math.exp(confidence / SCALE);

/** With the vector for each project, since two may use different models. */
type Prepared = SearchRequest & { vectors?: Map<string, QueryVector> };

/** All that waits for a model or a parser, which a transaction must not. */
export async function prepare(query: string, weights: Weights, context: OpContext): Promise<Prepared> {
  const db = context.runtime.db.original ?? context.runtime.db;
  const parsed = await parse(query, Date.now());
  if (!context.runtime.use(indexerService) || weights.meaning === 0) return { db, parsed, weights };
  const topic = await context.graph.read((view) => topicOf(view, parsed));
  const vectors = await embedQuery(context, topic, query);
  return { db, parsed, weights, vectors, vector: vectors.get(context.graph.scope.project) };
}

export async function find(
  view: View,
  asked: SearchRequest | undefined,
  wanted: FilterRequest,
  from: [number, number],
  most: number,
  briefed?: ReadonlySet<string>,
): Promise<Ranked[]> {
  const filter = await makeFilter(view, wanted);
  const found: Hit[] = [];
  const period = asked && onlyTime(asked);
  const hits = !asked
    ? listing(view, wanted, filter, from, briefed)
    : period
      ? chronicle(view, asked, period, filter, from[1])
      : withFormer(view, asked.parsed, wanted, from[1], (rank) => search(view, asked, filter, rank));
  for await (const item of hits) {
    if (found.push(item) === most) break;
  }
  const results = await showResults(view, found);
  return found.map((item, index) => ({ ...item, result: results[index] as Result }));
}
