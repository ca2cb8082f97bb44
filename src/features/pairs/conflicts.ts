import { z } from "zod";
import { asCairnError } from "../../base/errors.ts";
import { append, byId, idsOf } from "../../base/lists.ts";
import { excerpt } from "../../base/text.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { sentence, showFacts } from "../../knowledge/facts/present.ts";
import { handoverOf } from "../../knowledge/pairs/settle.ts";
import type { OpContext } from "../../ops/define.ts";
import { embedBriefly, indexerService } from "../recall/index.ts";
import { findPairs } from "./find.ts";

/** A call with more new facts is a bulk load, which background work sees to. */
const MOST_COMPARED = 50;
const SHOWN_LENGTH = 200;

export const conflictSchema = z.object({
  id: z.string(),
  text: z.string(),
  learnedAt: z.string(),
  validFrom: z.string().optional(),
  endAt: z.string().optional().describe("If it was replaced, the validUntil to end it with"),
  about: z.string().optional().describe("Set if it is about another entity"),
});
export type Conflict = z.output<typeof conflictSchema>;

/** By the public id of each of these facts, just committed, those that it may outdate. A failure loses only the guess. */
export async function conflictsOf(ids: string[], context: OpContext): Promise<Map<string, Conflict[]>> {
  const { runtime, graph } = context;
  const conflicts = new Map<string, Conflict[]>();
  if (ids.length === 0 || ids.length > MOST_COMPARED) return conflicts;
  const load = (view: View): Promise<Fact[]> =>
    view.find(
      "facts",
      "id",
      ids.map((id) => view.parseId("fact", id) ?? 0),
    );
  try {
    await embedBriefly(context, idsOf(await graph.read(load)));
    const indexer = await runtime.use(indexerService)?.named(graph.scope.project);
    const found = (await findPairs(runtime, graph.scope.project, indexer, load)) ?? [];
    const pairs = found.filter((pair) => pair.older_id < pair.newer_id);
    if (pairs.length === 0) return conflicts;
    await graph.read(async (view) => {
      const facts = await view.find(
        "facts",
        "id",
        pairs.flatMap((pair) => [pair.older_id, pair.newer_id]),
      );
      const shown = new Map((await showFacts(view, facts)).map((fact) => [view.parseId("fact", fact.id), fact]));
      const stored = byId(facts);
      for (const pair of pairs) {
        const [older, newer] = [shown.get(pair.older_id), shown.get(pair.newer_id)];
        const [was, is] = [stored.get(pair.older_id), stored.get(pair.newer_id)];
        if (!older || !newer || !was || !is) continue;
        const { id, learnedAt, validFrom } = older;
        const endAt = handoverOf(view, { older: was, newer: is });
        const about = older.about === newer.about ? undefined : older.about;
        const text = excerpt(older.text ?? sentence(older), SHOWN_LENGTH);
        append(conflicts, newer.id, { id, text, learnedAt, validFrom, endAt, about });
      }
    });
  } catch (cause) {
    runtime.log.warn(
      { code: asCairnError(cause).code },
      "New facts were stored, but not yet compared with earlier ones.",
    );
  }
  return conflicts;
}
