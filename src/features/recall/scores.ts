import type { View } from "../../graph/view.ts";
import type { OpContext } from "../../ops/define.ts";
import { lookUp, parse } from "./ranking/question.ts";
import { closenessOf, embedQuery } from "./vectors/index.ts";

/**
 * Scores any passages against a query, where recall gives only the best. A score is the cosine or, for a passage with no
 * vector, its score by words brought under 1. Call it outside any transaction.
 */
export async function scorerFor(
  context: OpContext,
  query: string,
): Promise<(view: View, ids: readonly number[]) => Promise<Map<number, number>>> {
  const parsed = await parse(query, Date.now());
  const vector = (await embedQuery(context, query)).get(context.graph.scope.project);
  return async (view, ids) => {
    if (ids.length === 0) return new Map();
    const { bm25, words } = await lookUp(view, parsed);
    const byWords = bm25.scoresOf(ids, [words.flatMap((word) => word.weighed)]);
    const byMeaning = vector && (await closenessOf(view, vector, [], ids));
    return new Map(
      ids.map((id) => {
        const [own = 0] = byWords.get(id) ?? [];
        return [id, byMeaning?.get(id)?.whole ?? own / (own + 1)];
      }),
    );
  };
}
