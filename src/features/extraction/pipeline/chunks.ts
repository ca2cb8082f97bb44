import { distinct } from "../../../base/lists.ts";
import { ERASED, type Passage } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { inOrder } from "../../../knowledge/sources/quotes.ts";
import type { Chunk } from "../extractor.ts";
import type { Run } from "../run.ts";
import { readable } from "./readable.ts";
import { rowsOf } from "./runs.ts";
import { WAITING } from "./tables.ts";

const LONGEST = 12_000;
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

/** The next stretch that waits. It depends on the text alone, so that every attempt asks the same questions. */
export async function nextPart(view: View, run: Run, after: number): Promise<TextPart | undefined> {
  const listed = rowsOf(view, "run_passages").where("run_id", "=", run.id);
  const next = listed.where("passage_id", ">", after).where("state", "=", WAITING);
  const waiting = (await next.orderBy("passage_id").limit(MOST_PASSAGES).execute()).map((row) => row.passage_id);
  const [first] = waiting;
  if (first === undefined) return undefined;
  const earlier = await listed.where("passage_id", "<", first).orderBy("passage_id", "desc").limit(8).execute();
  const undated = run.sourceDate ?? new Date(run.createdAt).toISOString().slice(0, 10);
  return partOf(
    view,
    earlier.map((row) => row.passage_id),
    waiting,
    undated,
  );
}

/** As many of the `waiting` passages as fit a chunk, after the end of the `earlier` ones. */
export async function partOf(view: View, earlier: number[], waiting: number[], undated: string): Promise<TextPart> {
  const [first = 0] = waiting;
  const stored = await view.find("passages", "id", [...earlier, ...waiting]);
  stored.sort((a, b) => a.id - b.id);

  const behind = stored.filter(({ id }) => id < first);
  const before = tailOf(await readable(view, behind));
  const ahead = stored.filter(({ id }) => id >= first);
  let length = before.length > 0 ? OVERLAP : 0;
  const cut = ahead.findIndex(({ text }, n) => {
    length += text.length;
    return n > 0 && length > LONGEST;
  });
  const own = await readable(view, cut < 0 ? ahead : ahead.slice(0, cut));
  const passages = own.some(hasWords) ? [...before, ...own].filter(hasWords).sort(inOrder) : [];
  const sources = await view.find("sources", "id", distinct(own.map((passage) => passage.source_id)));
  const dateOf = ({ date }: Passage): string => date ?? undated;
  return {
    ids: waiting.filter((id) => id < (ahead[cut]?.id ?? Number.POSITIVE_INFINITY)),
    passages,
    dateOf,
    chunk: {
      title: sources.sort((a, b) => a.id - b.id).find(({ title }) => title)?.title ?? undefined,
      passages: passages.map((passage) => ({
        text: passage.text.replace(STRUCK_OUT, "\n").trim(),
        speaker: passage.speaker ?? undefined,
        date: dateOf(passage),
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
    if (text.length > room) {
      const gap = /(?<=[.!?]\s|[。！？\n])/.exec(text.slice(text.length - room));
      const start = gap ? text.length - room + gap.index : text.length;
      return [{ ...passage, text: ERASED.repeat(start) + text.slice(start) }, ...tail];
    }
    tail.unshift(passage);
    room -= text.length;
  }
  return tail;
}
