import { byId } from "../../../base/lists.ts";
import { foldAccents } from "../../../base/text.ts";
import { onClock } from "../../../base/time.ts";
import type { View } from "../../../graph/view.ts";
import { loadDocuments } from "../indexes/documents.ts";
import { datedIn, learnedIn } from "./dated.ts";
import type { NamedPeriod } from "./dates.ts";
import type { Filter, Hit } from "./filter.ts";
import { inPairOrder } from "./outdated.ts";
import { datedByText, looksAhead, MOST_PARSED } from "./plans.ts";
import { NAMED, type SearchRequest, search } from "./search.ts";

const BATCH = 100;

export const onlyTime = ({ parsed, weights }: SearchRequest): NamedPeriod | undefined =>
  weights.time > 0 ? parsed.periods.find(({ alone }) => alone) : undefined;

/**
 * For a query that is only a time, such as "today" or "what is coming up": all that there is of it, nearest to now first.
 * After that comes what names the time in its own words.
 */
export async function* chronicle(
  view: View,
  request: SearchRequest,
  period: NamedPeriod,
  filter: Filter,
  from: number,
): AsyncGenerator<Hit> {
  const now = onClock(view.now);
  const learned = await learnedIn(view, period, ["fact", "passage"]);
  const own = byId([...(await datedIn(view, period)), ...(await datedByText(view, period))]);
  const nearest = [...own.values(), ...learned.filter(({ id }) => !own.has(id))]
    .filter(({ id, kind }) => filter.kinds.includes(kind) && filter.ids?.has(id) !== false)
    .map((item) => ({ ...item, score: NAMED / 2 + 1 / (1 + Math.abs(item.at - now) / 3600e3) }))
    .sort((a, b) => Math.abs(a.at - now) - Math.abs(b.at - now) || b.id - a.id);
  const listed = await inPairOrder(view, nearest);
  for (let start = from; start < listed.length; start += BATCH) {
    const batch = listed.slice(start, start + BATCH);
    const documents = await loadDocuments(view, batch);
    for (const [index, { id, score }] of batch.entries()) {
      const document = documents.get(id);
      const why = own.has(id) ? "date" : "learned then";
      if (document && filter.passes(document)) yield { document, score, why, at: [0, start + index] };
    }
  }
  const given = byId(listed);
  for await (const hit of search(view, request, filter, Math.max(0, from - listed.length))) {
    // A plan often has its time only in its words, and in other words than the question's.
    if (period.from > now && hit.at[1] >= MOST_PARSED) return;
    const bears =
      period.from > now
        ? await looksAhead(view, hit.document, period)
        : foldAccents(hit.document.text).includes(foldAccents(period.text));
    if (bears && hit.document.kind !== "entity" && !given.has(hit.document.id))
      yield { ...hit, at: [0, listed.length + hit.at[1]] };
  }
}
