// Text that a source no longer has. It is in no index, so only a question about the past reads it, and by words alone.

import { byId, distinct, idsOf } from "../../../base/lists.ts";
import { hadCome } from "../../../base/time.ts";
import { changesById } from "../../../graph/journal.ts";
import type { View } from "../../../graph/view.ts";
import { matches } from "../../../knowledge/metadata.ts";
import { deliveriesEver, hiddenIn, latest, passagesBehind } from "../../../knowledge/sources/former.ts";
import { elided } from "../../../knowledge/sources/masks.ts";
import { passagesOf, SourceText } from "../../../knowledge/sources/quotes.ts";
import { paragraphsIn } from "../../../knowledge/sources/versions.ts";
import { hiddenWords, spansIn } from "../../../knowledge/sources/withheld.ts";
import { toDocuments } from "../indexes/documents.ts";
import { termsOf } from "../words/terms.ts";
import type { FilterRequest, Hit } from "./filter.ts";
import type { ParsedQuestion } from "./question.ts";
import { reachesBack } from "./timely.ts";

/** So many of the passages that went last are read, so many of the best are looked at, and so many are given. */
const [READ, CHECKED, GIVEN] = [5000, 30, 3];
/** Of the question's words. */
const LEAST_SHARE = 0.5;
/** A question that only has a past tense gets so many current results first. */
const CURRENT_FIRST = 3;

const folded = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** The hits of a search from rank `from` on, with former passages among them if the question is about the past. */
export async function* withFormer(
  view: View,
  question: ParsedQuestion,
  wanted: FilterRequest,
  from: number,
  search: (from: number) => AsyncGenerator<Hit>,
): AsyncGenerator<Hit> {
  const clearly = question.past || wanted.asOf !== undefined;
  const former = clearly || reachesBack(question) ? await formerHits(view, question, wanted) : [];
  if (former.length === 0) return yield* search(from);
  async function* merged(): AsyncGenerator<Hit> {
    let before = clearly ? 0 : CURRENT_FIRST;
    for await (const hit of search(0)) {
      if (before-- === 0) yield* former.splice(0).map((one) => ({ ...one, score: hit.score }));
      yield hit;
    }
    yield* former;
  }
  let rank = 0;
  for await (const hit of merged()) {
    if (rank >= from) yield { ...hit, at: [0, rank] };
    rank++;
  }
}

async function formerHits(view: View, question: ParsedQuestion, wanted: FilterRequest): Promise<Hit[]> {
  const { asOf, during, source, metadata, kinds = [], types = [], tags = [] } = wanted;
  if (types.length + tags.length > 0 || (kinds.length > 0 && !kinds.includes("passage"))) return [];
  let listed = view.open("former_passages");
  if (source !== undefined) listed = listed.where("source_id", "in", idsOf(await deliveriesEver(view, source)));
  const rows = await listed.orderBy("id", "desc").limit(READ).execute();
  if (rows.length === 0) return [];
  const passages = await passagesBehind(view, rows);
  const sources = await latest(view, "sources", distinct(rows.map((row) => row.source_id)));

  const terms = distinct(termsOf(question.text));
  const starts = terms.map((term) => folded(term).slice(0, 3));
  const shareIn = (text: string): number => {
    const plain = folded(text);
    if (starts.filter((start) => plain.includes(start)).length < terms.length * LEAST_SHARE) return 0;
    const own = new Set(termsOf(text));
    return terms.filter((term) => own.has(term)).length / terms.length;
  };
  const matching = rows.flatMap((row) => {
    const [passage, delivery] = [passages.get(row.passage_id), sources.get(row.source_id)];
    if (!passage?.removed_in || !delivery || (metadata && !matches(delivery.metadata, metadata))) return [];
    const share = shareIn(`${delivery.title ?? ""} ${passage.headings ?? ""} ${passage.text}`);
    return share >= LEAST_SHARE ? { row, passage, delivery, share } : [];
  });

  const versions = await view
    .versions("passages")
    .where(
      "id",
      "in",
      matching.map(({ passage }) => passage.id),
    )
    .execute();
  const firsts = byId(versions.sort((a, b) => b.added_in - a.added_in));
  const changes = byId(await changesById(view, distinct(versions.flatMap((row) => [row.added_in, row.removed_in]))));
  const timeOf = (change: number | null | undefined): number => changes.get(change ?? 0)?.at ?? 0;
  const inTime = matching.filter(({ passage }) => {
    const [added, removed] = [timeOf(firsts.get(passage.id)?.added_in), timeOf(passage.removed_in)];
    const times = [added, passage.date_ms ?? added];
    if (during && !times.some((time) => during.from <= time && time < during.until)) return false;
    return (
      asOf === undefined ||
      ((added <= asOf.ms || hadCome(passage.date, passage.date_ms ?? Number.POSITIVE_INFINITY, asOf)) &&
        asOf.ms < removed)
    );
  });

  const hits = new Map<string, Hit>();
  for (const { row, passage, delivery } of inTime.sort((a, b) => b.share - a.share).slice(0, CHECKED)) {
    if (hits.size === GIVEN) break;
    // It may have come back, or only have been cut differently.
    const now = new SourceText(await passagesOf(view, delivery.name));
    if (
      paragraphsIn(passage.text)
        .flat()
        .every((line) => now.locate(line).length > 0)
    )
      continue;
    const hidden = await hiddenWords(view, await deliveriesEver(view, delivery.name));
    const text = elided(passage.text, [...hiddenIn(row), ...spansIn(passage, hidden)]);
    const headings = hidden.occurIn(passage.headings) ? null : passage.headings;
    const [read] = await toDocuments(view, { entities: [], facts: [], passages: [{ ...passage, text, headings }] });
    if (read?.kind !== "passage" || hits.has(read.shown)) continue;
    const document = {
      ...read,
      source: delivery.name,
      title: delivery.title ?? undefined,
      metadata: delivery.metadata,
    };
    if (!/[\p{L}\p{N}]/u.test(text) || shareIn(`${document.title ?? ""} ${document.text}`) < LEAST_SHARE) continue;
    const removedAt = timeOf(passage.removed_in);
    hits.set(document.shown, { document, score: 1, why: "words, in an earlier version", at: [0, 0], removedAt });
  }
  return [...hits.values()];
}
