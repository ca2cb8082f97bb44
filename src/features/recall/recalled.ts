// A prompt as a search that always answers, for a program that has set room aside for memory.

import { distinct, groupBy } from "../../base/lists.ts";
import type { OpContext } from "../../ops/define.ts";
import { allWeights } from "../../settings/weights.ts";
import { whenFirstStored } from "./presentation/results.ts";
import { linesOfHits, type ScoredLine, searchFor, subjectWords } from "./prompt.ts";
import { bearingOn } from "./ranking/bearing.ts";
import type { Hit } from "./ranking/filter.ts";
import { withoutTeammates } from "./ranking/teammates.ts";
import { reachesBack } from "./ranking/timely.ts";
import { DEFAULT_LIMIT, find, prepare } from "./recall.ts";
import { LATE, within } from "./vectors/query.ts";

/** A reply waits on this, and an adapter gives up after five seconds. Past it, the search is by words alone. */
const WAIT_MS = 3000;

/**
 * Best first. What `recall` finds takes turns with what the prompt hook would give, since a task may depend on a fact that
 * answers nothing in it. The projects take turns too.
 */
export async function recalledFor(text: string, context: OpContext): Promise<ScoredLine[]> {
  if (subjectWords(text).length === 0) return [];
  const { graph, fallbackProject, runtime } = context;
  const weights = allWeights(runtime.settings.weights);
  const prepared = await within(WAIT_MS, prepare(text, weights, context), context.signal);
  const asked = prepared === LATE ? await prepare(text, { ...weights, meaning: 0 }, context) : prepared;
  const found: ScoredLine[] = [];
  for (const [index, project] of distinct([graph.scope.project, fallbackProject]).entries()) {
    const other = index === 0 ? undefined : project;
    const vector = asked.vectors?.get(project);
    const lines = await (other ? graph.in(other) : graph).read(async (view) => {
      const wanted = { kinds: ["fact" as const, "passage" as const], ended: reachesBack(asked.parsed) };
      const answers = await find(view, { ...asked, vector }, wanted, [0, 0], DEFAULT_LIMIT);
      const [request, filter] = await searchFor(view, { text, vector, weights: asked.weights });
      const needed = await bearingOn(view, { ...request, db: asked.db }, filter);
      const hits = [await withoutTeammates(view, answers), needed].flatMap((list: Hit[]) =>
        list.map((hit, rank) => ({ ...hit, score: -rank })),
      );
      const stored = await whenFirstStored(
        view,
        hits.map(({ document }) => document),
      );
      return linesOfHits(view, hits, request.parsed.words, other, stored);
    });
    found.push(...lines);
  }
  const ranked = found.sort((a, b) => b.score - a.score);
  return [...groupBy(ranked, ({ line }) => line.key).values()].flatMap(([best]) => best ?? []);
}
