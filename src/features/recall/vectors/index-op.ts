import { z } from "zod";
import { distinct } from "../../../base/lists.ts";
import { count, quoted } from "../../../base/text.ts";
import { letOthersWrite } from "../../../db/pacing.ts";
import { listProjects } from "../../../graph/projects.ts";
import { until } from "../../../models/waiting.ts";
import { defineOp, type OpContext } from "../../../ops/define.ts";
import type { Indexer } from "./indexer.ts";
import { indexerService } from "./indexers.ts";
import { extendGraph } from "./neighbours.ts";
import { holding, reading } from "./projects.ts";
import { type Backlog, backlogOf } from "./queue.ts";
import { dropSet, findSet, setsOf } from "./store.ts";

/** A project, with its indexer unless embeddings are off. */
interface Chosen {
  name: string;
  indexer?: Indexer;
}

export const index = defineOp({
  name: "index",
  summary: "Embed whatever is waiting, and look for outdated facts, in every project.",
  guidance: "A running server does this by itself. With embeddings off, nothing is embedded.",
  access: "agent",
  local: true,
  storeWide: true,
  idempotent: true,
  cli: { examples: ["", "--embeddings openai:text-embedding-3-small --prune"] },
  input: z.object({ prune: z.boolean().optional().describe("Then delete the vectors of every other model") }),
  output: z.object({
    model: z.string().optional().describe("The one or two that the projects use. Absent if embeddings are off"),
    embedded: z.int(),
    refused: z.int().describe("Texts that the model would not take. They are found by words only"),
    pruned: z.int().optional(),
  }),

  async run({ prune }, context) {
    const { db, use } = context.runtime;
    const indexers = use(indexerService);
    const projects: Chosen[] = [];
    for (const { name } of await db.read(listProjects)) projects.push({ name, indexer: await indexers?.named(name) });
    const models = distinct(projects.map(({ indexer }) => indexer?.embedder.id));
    // The usual model goes first, so that a larger download which fails holds up nothing else.
    projects.sort((a, b) => Number(a.indexer !== indexers?.usual) - Number(b.indexer !== indexers?.usual));
    const embedded = await embedAll(projects, context);
    for (const work of context.runtime.background)
      for (const { name } of projects) await work.finish?.(context.runtime, name, context.signal);
    return {
      model: models.sort().join(" and ") || indexers?.usual.embedder.id,
      ...embedded,
      pruned: prune ? await pruneOthers(projects, context) : undefined,
    };
  },

  text: ({ model, embedded, refused, pruned }) =>
    [
      model ? `Embedded ${count(embedded, "item")} with ${model}.` : "Embeddings are off, so nothing was embedded.",
      refused > 0 && `The model refused ${count(refused, "text")}, which recall finds by words only.`,
      pruned !== undefined && `Deleted ${count(pruned, "vector")} of other models.`,
    ]
      .filter(Boolean)
      .join("\n"),
});

async function embedAll(
  chosen: Chosen[],
  { runtime: { db }, progress, signal }: OpContext,
): Promise<{ embedded: number; refused: number }> {
  const projects = chosen.flatMap(({ name, indexer }) =>
    indexer ? { name, indexer, model: indexer.embedder.id } : [],
  );
  async function sum(part: (backlog: Backlog) => number): Promise<number> {
    let total = 0;
    for (const { name, model } of projects)
      total += (await reading(db, name, async (view) => part(await backlogOf(view, await findSet(view, model))))) ?? 0;
    return total;
  }
  const total = await sum(({ waiting, refused }) => waiting + refused);
  const terms = { patienceMs: 0, refusedBefore: Date.now() };
  let embedded = 0;
  for (const { name, indexer, model } of projects) {
    const report = (verb: string): void =>
      progress({ message: `${verb} ${quoted(name)}`, done: embedded, total: Math.max(total, embedded) });
    // A cancelled call leaves its batch to the indexer, which finishes it or gives it up at `close`.
    const next = (): ReturnType<Indexer["pass"]> => until([signal], () => indexer.pass(name, terms));
    for (let pass = await next(); pass.claimed > 0; pass = await next()) {
      embedded += pass.stored;
      report("Embedding");
    }
    while (await extendGraph(db, name, model)) report("Indexing");
  }
  if (embedded > 10_000) await db.optimize();
  return { embedded, refused: await sum(({ refused }) => refused) };
}

async function pruneOthers(projects: Chosen[], { runtime }: OpContext): Promise<number> {
  let pruned = 0;
  for (const { name, indexer } of projects) {
    await holding(runtime.db, name, async (view) => {
      for (const set of await setsOf(view)) {
        if (set.model === indexer?.embedder.id) continue;
        await dropSet(view, set);
        pruned += set.vectors;
      }
    });
    await letOthersWrite();
  }
  return pruned;
}
