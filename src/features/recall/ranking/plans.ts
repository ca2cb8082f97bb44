// What is of a time by its own words, as it was stored with no date.
import { distinct } from "../../../base/lists.ts";
import { onClock } from "../../../base/time.ts";
import { changesById } from "../../../graph/journal.ts";
import type { View } from "../../../graph/view.ts";
import type { Document } from "../indexes/documents.ts";
import { idsIn, readPostings } from "../indexes/postings.ts";
import { wordsOf } from "../words/terms.ts";
import type { Dated } from "./dated.ts";
import { type NamedPeriod, periodsIn, type Stretch, startOfUnit } from "./dates.ts";
import { timingOf } from "./tense.ts";

/** Texts are parsed for their times at each question, so only this many are. */
export const MOST_PARSED = 200;
const MOST_YEARS = 6;

const overlap = (a: Stretch, b: Stretch): boolean => a.from < b.until && b.from < a.until;

/** Of the newest facts with no start that name a year of the stretch, those whose text has a whole date in it. */
export async function datedByText(view: View, stretch: Stretch): Promise<Dated[]> {
  const yearOf = (ms: number): number => new Date(ms).getUTCFullYear();
  const last = yearOf(stretch.until - 1);
  const years = Array.from({ length: Math.min(MOST_YEARS, last - yearOf(stretch.from) + 1) }, (_, n) => `${last - n}`);
  const naming = distinct([...(await readPostings(view, years)).values()].flatMap((blocks) => idsIn(blocks)));
  const newest = naming.sort((a, b) => b - a).slice(0, 10 * MOST_PARSED);
  const facts = (await view.find("facts", "id", newest)).filter((fact) => fact.valid_from === null);
  const found: Dated[] = [];
  for (const { id, text } of facts.sort((a, b) => b.id - a.id).slice(0, MOST_PARSED)) {
    const date = (await periodsIn(text ?? "", onClock(view.now))).find(
      (one) => /\d{4}/.test(one.text) && one.until <= startOfUnit("month", one.from, 1) && overlap(one, stretch),
    );
    // A whole month is of a stretch only if the stretch has its start.
    if (date && (date.from >= stretch.from || date.until < startOfUnit("day", date.from, 2)))
      found.push({ id, kind: "fact", at: date.from });
  }
  return found;
}

/** Whether a text speaks of a period that lies ahead. Its "next week" is counted from when it was said. */
export async function looksAhead(view: View, document: Document, period: NamedPeriod): Promise<boolean> {
  if (document.kind === "entity") return false;
  const change = document.kind === "fact" ? document.fact.learned_in : document.passage.added_in;
  const written = document.kind === "passage" ? document.passage.date_ms : null;
  const said = written ?? (await changesById(view, [change]))[0]?.at ?? view.now;
  const { periods, tense } = await timingOf(document.text, said);
  if (periods.length > 0) return periods.some((one) => one.until > said && overlap(one, period));
  // "Next to the park" is no plan for next week.
  const asked = wordsOf(period.text);
  return tense === "future" && !wordsOf(document.text).some((word) => asked.includes(word));
}
