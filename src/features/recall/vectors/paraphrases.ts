import { distinct } from "../../../base/lists.ts";
import { head } from "../../../base/text.ts";
import type { Indexer } from "./indexer.ts";
import { askModel } from "./query.ts";

const LONGEST_TEXT = 2000;

/** See `Search.paraphrases`. It waits for the model no longer than a recall does. */
export async function paraphrases(
  indexer: Indexer,
  asked: readonly { text: string; others: string[] }[],
  signal: AbortSignal,
): Promise<number[] | string> {
  const texts = distinct(asked.flatMap(({ text, others }) => [text, ...others]));
  const answer = await askModel(
    indexer,
    texts.map((text) => head(text, LONGEST_TEXT)),
    signal,
  );
  if (typeof answer === "string") return answer;
  const vectors = new Map(texts.map((text, index) => [text, answer[index]]));
  return asked.map(({ text, others }) => {
    const own = vectors.get(text);
    const cosines = others.map(
      (other) => vectors.get(other)?.reduce((sum, value, at) => sum + value * (own?.[at] ?? 0), 0) ?? 0,
    );
    const best = Math.max(...cosines);
    return best >= indexer.embedder.scale.paraphrase ? cosines.indexOf(best) : -1;
  });
}
