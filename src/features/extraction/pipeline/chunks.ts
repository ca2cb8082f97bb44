import { distinct, idsOf } from "../../../base/lists.ts";
import { SENTENCE_END } from "../../../base/text.ts";
import { ERASED, type Passage } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { layoutsOf } from "../../../knowledge/sources/headings.ts";
import { inOrder } from "../../../knowledge/sources/quotes.ts";
import { BUILT_IN, type Chunk } from "../extractor.ts";
import type { Run } from "../run.ts";
import { readable } from "./readable.ts";
import { rowsOf } from "./runs.ts";
import { WAITING } from "./tables.ts";

/** In bytes, which follow tokens in any script. A model's reply to this much fits the default limit. */
const LONGEST = 8000;
/** The built-in extractor has no reply to fit. */
const LONGEST_BUILT_IN = 12_000;
/** In bytes too. */
const OVERLAP = 800;
/** Read at a time, and so also the most in a chunk. */
export const MOST_PASSAGES = 200;
const STRUCK_OUT = new RegExp(`${ERASED}+`, "g");

/** A stretch of a run's text. */
export interface TextPart {
  /** The passages that it takes off the run's list, even if they have gone since. */
  ids: number[];
  /** What quotes are looked for in: the end of what came before, then its own. */
  passages: Passage[];
  /** What the extractor is shown. */
  chunk: Chunk;
  /** The ISO date that a passage's "yesterday" is counted from. */
  dateOf(passage: Passage): string;
}

type Listed = { id: number; waiting: boolean }[];

/** A run's passages as its text has them, which after an edit is not the order of their ids. Any that have gone come last. */
export async function readingOrder(view: View, run: Run): Promise<Listed> {
  const listed = rowsOf(view, "run_passages").where("run_id", "=", run.id);
  const states = new Map((await listed.orderBy("passage_id").execute()).map((row) => [row.passage_id, row.state]));
  const stored = await view
    .open("passages")
    .clearSelect()
    .select("id")
    .where("id", "in", listed.clearSelect().select("passage_id"))
    .orderBy("source_id")
    .orderBy("ordinal")
    .orderBy("id")
    .execute();
  return distinct([...idsOf(stored), ...states.keys()]).map((id) => ({ id, waiting: states.get(id) === WAITING }));
}

/**
 * The next stretch that waits after the passage `after`, or from the start for 0. It depends on the text alone, so that
 * every attempt asks the same questions.
 */
export async function nextPart(view: View, run: Run, after: number, order?: Listed): Promise<TextPart | undefined> {
  const listed = order ?? (await readingOrder(view, run));
  const done = listed.findIndex(({ id }) => id === after);
  const first = listed.findIndex(({ waiting }, at) => waiting && at > done);
  if (first < 0) return undefined;
  const waiting = idsOf(listed.filter(({ waiting }, at) => waiting && at >= first).slice(0, MOST_PASSAGES));
  const earlier = idsOf(listed.slice(Math.max(0, first - 8), first));
  const undated = run.sourceDate ?? new Date(run.createdAt).toISOString().slice(0, 10);
  return partOf(view, earlier, waiting, undated, run.extractor === BUILT_IN ? LONGEST_BUILT_IN : LONGEST);
}

/** As many of the `waiting` passages as fit a chunk, after the end of the `earlier` ones. */
export async function partOf(
  view: View,
  earlier: number[],
  waiting: number[],
  undated: string,
  longest: number = LONGEST,
): Promise<TextPart> {
  const passagesOf = async (ids: number[]): Promise<Passage[]> =>
    (await view.find("passages", "id", ids)).sort(inOrder);
  const before = tailOf(await readable(view, await passagesOf(earlier)));
  const ahead = await passagesOf(waiting);
  let length = before.length > 0 ? OVERLAP : 0;
  const cut = ahead.findIndex(({ text }, n) => {
    length += Buffer.byteLength(text);
    return n > 0 && length > longest;
  });
  const own = await readable(view, cut < 0 ? ahead : ahead.slice(0, cut));
  const passages = own.some(hasWords) ? [...before, ...own].filter(hasWords).sort(inOrder) : [];
  const sources = await view.find("sources", "id", distinct(own.map((passage) => passage.source_id)));
  const layoutOf = await layoutsOf(view, passages);
  const dateOf = ({ date }: Passage): string => date ?? undated;
  return {
    ids: cut < 0 ? waiting : idsOf(ahead.slice(0, cut)),
    passages,
    dateOf,
    chunk: {
      title: sources.sort((a, b) => a.id - b.id).find(({ title }) => title)?.title ?? undefined,
      passages: passages.map((passage) => ({
        text: passage.text.replace(STRUCK_OUT, "\n").trim(),
        speaker: passage.speaker ?? undefined,
        date: dateOf(passage),
        headings: layoutOf(passage).headings,
      })),
    },
  };
}

function hasWords({ text }: Passage): boolean {
  return /[\p{L}\p{N}]/u.test(text);
}

/** The last sentences that fit the overlap. Half a sentence could say the opposite of the whole. */
function tailOf(passages: readonly Passage[]): Passage[] {
  const tail: Passage[] = [];
  let room = OVERLAP;
  for (const passage of passages.toReversed()) {
    const { text } = passage;
    const bytes = Buffer.from(text);
    if (bytes.length > room) {
      const end = bytes.subarray(bytes.length - room).toString();
      const gap = SENTENCE_END.exec(end);
      const start = gap ? text.length - end.length + gap.index : text.length;
      return [{ ...passage, text: ERASED.repeat(start) + text.slice(start) }, ...tail];
    }
    tail.unshift(passage);
    room -= bytes.length;
  }
  return tail;
}
