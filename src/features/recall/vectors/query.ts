import { setTimeout as sleep } from "node:timers/promises";
import { asCairnError } from "../../../base/errors.ts";
import { distinct, groupBy } from "../../../base/lists.ts";
import { GUEST_SHARE, PROMPT_HOOK_SECONDS } from "../../../base/process.ts";
import { count } from "../../../base/text.ts";
import type { Embedding } from "../../../models/models.ts";
import type { OpContext } from "../../../ops/define.ts";
import type { Indexer } from "./indexer.ts";
import { indexerService } from "./indexers.ts";
import type { QueryVector } from "./nearest.ts";
import { holding, reading } from "./projects.ts";
import { type Backlog, backlogOf, dropIfResized, type Terms } from "./queue.ts";
import { findSet } from "./store.ts";

/** How long a recall waits for the model. One on disk may have to load; for a download, only long enough to see it fail. */
const WAIT_MS = { disk: 8000, server: 3000, hub: 500, afterLate: 250, write: 3000 };
/** A late answer still shows that the model is back, so it is listened for this long. */
const LISTEN_MS = 30_000;
/** A recall spends up to this long on documents that wait, if they are few. Of many, it takes the newest batch. */
const CATCH_UP = { ms: 2000, few: 256, batch: 16 };

export const LATE = Symbol("late");

export async function within<T>(ms: number, work: Promise<T>, signal: AbortSignal): Promise<T | typeof LATE> {
  const done = new AbortController();
  try {
    return await Promise.race([work, sleep(ms, LATE, { signal: AbortSignal.any([done.signal, signal]) })]);
  } finally {
    done.abort();
  }
}

/**
 * The text's vector for the project and for its fallback, by their names. Call outside any transaction. A project has none
 * if embeddings are off or there is nothing to search; also, with a notice, if its model cannot answer in time. Documents
 * written a moment ago are embedded first. Words are read in the `whole` query.
 */
export async function embedQuery(context: OpContext, text: string, whole = text): Promise<Map<string, QueryVector>> {
  return vectorsFor(await searchable(context), context, text, whole);
}

/** Likewise for a hook's prompt, which goes to no provider, waits for no document, and must be answered in the hook's time. */
export async function embedPrompt(context: OpContext, text: string): Promise<Map<string, QueryVector> | undefined> {
  const states = (await searchable(context))
    .filter(({ indexer, embedded }) => embedded > 0 && indexer.embedder.whereabouts() !== "server")
    .map((state) => ({ ...state, waiting: 0 }));
  const ms = (context.runtime.settings.hookTimeout ?? PROMPT_HOOK_SECONDS) * 1000 * GUEST_SHARE;
  const vectors = await within(ms, vectorsFor(states, context, text, text), context.signal);
  return vectors === LATE ? undefined : vectors;
}

async function searchable(context: OpContext): Promise<IndexState[]> {
  const states: IndexState[] = [];
  for (const name of distinct([context.graph.scope.project, context.fallbackProject])) {
    const state = await stateOf(context, name);
    if (state && state.embedded + (state.indexer.embedder.queriesOnly ? 0 : state.waiting) > 0) states.push(state);
  }
  return states;
}

async function vectorsFor(
  states: IndexState[],
  context: OpContext,
  text: string,
  whole: string,
): Promise<Map<string, QueryVector>> {
  const vectors = new Map<string, QueryVector>();
  for (const [indexer, projects] of groupBy(states, (state) => state.indexer)) {
    const vector = await embedWith(indexer, projects, context, text, whole);
    if (vector) for (const { name } of projects) vectors.set(name, vector);
  }
  return vectors;
}

async function embedWith(
  indexer: Indexer,
  projects: IndexState[],
  context: OpContext,
  text: string,
  whole: string,
): Promise<QueryVector | undefined> {
  const { db } = context.runtime;
  const { id: model, scale } = indexer.embedder;
  const texts = indexer.embedder.whereabouts() === "server" ? [text] : distinct([text, whole]);
  const answer = await askModel(indexer, texts, context.signal);
  if (typeof answer === "string") {
    context.notice(`Recall used words only, not meaning. ${answer}`);
    return undefined;
  }
  const vector = answer[0] as Float32Array;
  for (const before of projects) {
    const { name } = before;
    const resized = before.embedded > 0 && before.dimensions !== vector.length;
    if ((before.waiting === 0 && !resized) || indexer.embedder.queriesOnly) continue;
    const work = indexer.track(async () => {
      if (resized) await holding(db, name, (view) => dropIfResized(view, model, vector.length));
      await catchUp(indexer, name, resized ? { ...before, waiting: before.embedded, fresh: true } : before);
    });
    // Whatever stopped it, the notice below says what is missing.
    await within(CATCH_UP.ms, work, context.signal).catch(() => {});
    const { waiting = 0 } = (await stateOf(context, name)) ?? {};
    if (waiting > 0) context.notice(stillWaiting(waiting, indexer));
  }
  return { model, vector, byWord: answer.at(-1)?.byWord, scale, cache: indexer.cache };
}

/**
 * Gives facts their vectors ahead of any batch, if the model is on disk and quick about it: all that wait or, in a long
 * backlog, those just `written`. Passages are left. Call it outside any transaction.
 */
export async function embedBriefly(context: OpContext, written: readonly number[] = []): Promise<void> {
  const before = await stateOf(context, context.graph.scope.project);
  if (!before || before.waiting === 0) return;
  const { embedder } = before.indexer;
  if (embedder.queriesOnly || embedder.whereabouts() !== "disk") return;
  const isLong = before.waiting > CATCH_UP.few;
  if (isLong && written.length === 0) return;
  const work = before.indexer.track(() => drain(before.indexer, before.name, isLong ? written : "short"));
  await within(WAIT_MS.write, work, context.signal).catch(() => {});
}

interface IndexState extends Backlog {
  name: string;
  indexer: Indexer;
  dimensions: number;
  /** Written to since anyone last looked for documents to embed. */
  fresh: boolean;
}

async function stateOf({ runtime }: OpContext, name: string): Promise<IndexState | undefined> {
  const indexers = runtime.use(indexerService);
  if (!indexers) return undefined;
  return reading(runtime.db, name, async (view) => {
    const indexer = await indexers.of(view);
    const set = await findSet(view, indexer.embedder.id);
    const fresh = (set?.seen ?? 0) < view.project.counter;
    return { ...(await backlogOf(view, set)), name, indexer, dimensions: set?.dimensions ?? 0, fresh };
  });
}

/** The texts' vectors as queries, or why there are none. */
export async function askModel(indexer: Indexer, texts: string[], signal: AbortSignal): Promise<Embedding[] | string> {
  const { embedder, late } = indexer;
  const asked = indexer.track(async (closing) => {
    const limit = new AbortController();
    const stop = (): void => limit.abort();
    const timer = setTimeout(stop, LISTEN_MS).unref();
    closing.addEventListener("abort", stop);
    try {
      const vectors = await embedder.embed(texts, "query", limit.signal);
      indexer.late = false;
      return vectors;
    } finally {
      clearTimeout(timer);
      closing.removeEventListener("abort", stop);
    }
  });
  const whereabouts = embedder.whereabouts();
  const answer = await within(late ? WAIT_MS.afterLate : WAIT_MS[whereabouts], asked, signal).catch((cause: unknown) =>
    asCairnError(cause).text.replace("\n", " "),
  );
  signal.throwIfAborted();
  if (answer !== LATE) return answer;
  if (whereabouts === "hub") {
    const remedy = indexer.started ? "Try again shortly." : "To fetch it, run: cairn index";
    const why = embedder.download ? `: ${embedder.download}` : "";
    return `The embedding model ${embedder.id} has not been downloaded yet${why}. ${remedy}`;
  }
  indexer.late = true;
  return `The embedding model ${embedder.id} did not answer in time. Try again shortly.`;
}

async function catchUp(indexer: Indexer, project: string, before: IndexState): Promise<void> {
  if (before.waiting > CATCH_UP.few) {
    // Background work takes the newest first, so it has dealt with all but the very latest.
    if (before.fresh || !indexer.started) await indexer.pass(project, { most: CATCH_UP.batch });
    return;
  }
  await drain(indexer, project);
}

/** Embeds for a short while, taking over what others have claimed. */
async function drain(indexer: Indexer, project: string, awaited?: Terms["awaited"]): Promise<void> {
  const deadline = performance.now() + CATCH_UP.ms;
  if (!awaited) await indexer.underWay(project);
  while (performance.now() < deadline) {
    const { claimed } = await indexer.pass(project, { most: CATCH_UP.batch * 2, patienceMs: 0, awaited });
    if (claimed === 0) return;
  }
}

function stillWaiting(waiting: number, { started, problem }: Indexer): string {
  const remedy = started ? (problem ?? "Embedding is under way.") : "To catch up, run: cairn index";
  return `Not embedded yet, and so found by words only: ${count(waiting, "item")}. ${remedy}`;
}
