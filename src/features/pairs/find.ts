import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { asCairnError } from "../../base/errors.ts";
import { byId, distinct, idsOf } from "../../base/lists.ts";
import { letOthersWrite } from "../../db/pacing.ts";
import { cacheKeyOf } from "../../graph/rebuild.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { PairRow } from "../../knowledge/pairs/tables.ts";
import { pairRows } from "../../knowledge/pairs/unsettled.ts";
import type { BackgroundWork } from "../../ops/background.ts";
import type { OpContext } from "../../ops/define.ts";
import type { Runtime } from "../../ops/invoke.ts";
import { embedBriefly, holding, type Indexer, indexerService, reading } from "../recall/index.ts";
import { compare, type Method } from "./compare.ts";
import { noteCompared, savePairs, uncompared } from "./store.ts";

const BATCH = 32;
const MOST_ON_DEMAND = 200;
/** After a step, a process rests this many times as long. A profile's own tools never read pairs, so it rests longer. */
const REST = { native: 1, profile: 9 };

/**
 * Compares the facts that `choose` gives, each in a read of its own, and stores their pairs. Meaning counts as having
 * seen them only if every earlier fact had its vector. Gives nothing if there were no facts.
 */
export async function findPairs(
  { db }: Runtime,
  project: string,
  indexer: Indexer | undefined,
  choose: (view: View) => Promise<Fact[]>,
): Promise<PairRow[] | undefined> {
  const start = await reading(db, project, async (view) => {
    const facts = await choose(view);
    const method: Method = (await indexer?.progress(view))?.waiting === 0 ? "meaning" : "words";
    // What was said of a fact before it was corrected is asked again.
    const rows = await pairRows(view, "older_id", idsOf(facts));
    const learned = byId(facts);
    const stale = rows.filter((row) => learned.get(row.older_id)?.learned_in !== row.older_learned_in);
    return { facts, method, key: cacheKeyOf(view.project), again: stale.map((row) => row.newer_id) };
  });
  if (!start || start.facts.length === 0) return undefined;
  const pairs: PairRow[] = [];
  for (const id of distinct([...idsOf(start.facts), ...start.again])) {
    // SQLite never waits, so a batch would otherwise hold up every call that arrives meanwhile.
    await nextTurn();
    await reading(db, project, async (view) => {
      for (const fact of await view.find("facts", "id", [id])) pairs.push(...(await compare(view, fact, indexer)));
    });
  }
  await holding(db, project, async (view) => {
    if (cacheKeyOf(view.project) !== start.key) return;
    await savePairs(view, pairs);
    await noteCompared(view, start.method, start.facts);
  });
  return pairs;
}

/** Compares one batch, by meaning if nothing waits for a vector. "later" if that is still to come. */
async function step(runtime: Runtime, project: string, indexer: Indexer | undefined): Promise<boolean | "later"> {
  const waiting = (await reading(runtime.db, project, async (view) => (await indexer?.progress(view))?.waiting)) ?? 0;
  // Words stand in only for a model that has failed.
  if (waiting > 0 && !indexer?.problem) return "later";
  const method = indexer && waiting === 0 ? "meaning" : "words";
  const found = await findPairs(runtime, project, method === "meaning" ? indexer : undefined, (view) =>
    uncompared(view, method, BATCH),
  );
  return found !== undefined || (waiting > 0 && "later");
}

/** Compares the first of the facts that wait, for a caller who asks for pairs where no server may have run. */
export async function compareWaiting(context: OpContext): Promise<void> {
  const { runtime, graph } = context;
  const { project } = graph.scope;
  if ((await graph.read((view) => uncompared(view, "words", 1))).length === 0) return;
  try {
    await embedBriefly(context);
    const indexer = await runtime.use(indexerService)?.named(project);
    await findPairs(runtime, project, indexer, (view) => uncompared(view, "words", MOST_ON_DEMAND));
  } catch (cause) {
    runtime.log.warn({ code: asCairnError(cause).code }, "Some facts have not yet been compared with earlier ones.");
  }
}

/** Finds the pairs among facts that came by an import, a profile, an extraction or an older Cairn. */
export const comparing: BackgroundWork = {
  name: "Comparing facts",
  yieldsToReads: true,
  start: (runtime) => ({
    goal: () => (runtime.use(indexerService)?.usual.started ? "pairs by meaning" : "pairs by words"),
    async isDone(view) {
      const indexers = runtime.use(indexerService);
      const indexer = indexers?.usual.started ? await indexers.of(view) : undefined;
      if ((await indexer?.progress(view))?.waiting) return false;
      return (await uncompared(view, indexer ? "meaning" : "words", 1)).length === 0;
    },
    async step(project, closing) {
      const indexers = runtime.use(indexerService);
      const started = performance.now();
      const outcome = await step(runtime, project, indexers?.usual.started ? await indexers.named(project) : undefined);
      const rest = (performance.now() - started) * REST[runtime.settings.profile ? "profile" : "native"];
      if (outcome === true) await sleep(rest, undefined, { signal: closing, ref: false });
      return outcome;
    },
  }),
  async finish(runtime, project, signal) {
    const indexer = await runtime.use(indexerService)?.named(project);
    while ((await step(runtime, project, indexer)) === true) {
      await letOthersWrite();
      signal.throwIfAborted();
    }
  },
};
