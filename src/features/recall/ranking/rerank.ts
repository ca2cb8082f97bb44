import { LRUCache } from "lru-cache";
import { asCairnError } from "../../../base/errors.ts";
import { digest, head } from "../../../base/text.ts";
import type { Reranker } from "../../../models/models.ts";
import { until } from "../../../models/waiting.ts";
import type { OpContext } from "../../../ops/define.ts";
import { sentenceOf } from "../indexes/documents.ts";
import type { Hit } from "./filter.ts";
import { keepingPairs } from "./outdated.ts";
import { NAMED } from "./search.ts";

/** Ranks below this are reordered. */
export const RERANKED = 30;
const WAIT_MS = 30_000;
const LEAD_IN = 300;
/** The reranker cannot see dates, links or standing, so it adjusts a score and does not replace it. */
const PER_LOGIT = 0.05;

function textOf({ document, leadIn }: Hit): string {
  return leadIn ? `${head(leadIn, LEAD_IN)}\n${sentenceOf(document)}` : sentenceOf(document);
}

/** By digest. The next page of a search needs the same scores again. */
const recent = new LRUCache<string, number[]>({ max: 100 });

async function scored(reranker: Reranker, query: string, texts: string[], signal: AbortSignal): Promise<number[]> {
  const key = digest(JSON.stringify([reranker.id, query, texts]));
  const logits =
    recent.get(key) ??
    (await until([signal, AbortSignal.timeout(WAIT_MS)], (wanted) => reranker.score(query, texts, wanted)));
  recent.set(key, logits);
  return logits;
}

/** Reorders the top of a list. Each result takes over the rank of the place it moves to, so that paging still works. */
export async function rerank<T extends Hit>(
  reranker: Reranker,
  query: string,
  list: T[],
  weight: number,
  { notice, signal }: OpContext,
): Promise<T[]> {
  const top = list.filter(({ at: [, rank] }) => rank < RERANKED);
  if (top.length < 2) return list;
  let logits: number[];
  try {
    logits = await scored(reranker, query, top.map(textOf), signal);
  } catch (error) {
    signal.throwIfAborted();
    notice(`The results were not reranked. ${asCairnError(error).message}`);
    return list;
  }
  const best = Math.max(...logits);
  const moved = top
    .map((item, index) =>
      item.score === NAMED
        ? item
        : { ...item, score: item.score * Math.exp(weight * PER_LOGIT * ((logits[index] ?? best) - best)) },
    )
    .sort((a, b) => b.score - a.score);
  return [
    ...keepingPairs(moved, top).map((item, index) => ({ ...item, at: top[index]?.at ?? item.at })),
    ...list.slice(top.length),
  ];
}
