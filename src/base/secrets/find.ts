// Finds secrets by their shape (a vendor's prefix, a key block) or by what introduces them (`password=`).
//
// Input may be tens of megabytes of anything, so every finder is linear: a value is judged by its first few
// characters, and read to its end only if the search then resumes from there. Open-ended repeats are written
// `x{20}x*`, over one character class, because V8 keeps a backtracking entry for each step of `x{20,}` or `(a|b)*`.
// A long run is matched by `xx*`, never `x+`. In a process with much compiled code V8 stops optimising patterns, and
// `x+` then takes stack for each character.
import type { Steps } from "../pace.ts";
import { LABEL, labelledSecrets } from "./labelled.ts";
import type { TextRange } from "./match.ts";
import { DELIMITED, delimitedSecrets, privateKeys, vendorTokens } from "./shapes.ts";

/** Every secret has one of these in or before it. Most texts have none, and cost only this one search. */
export const HINT = new RegExp(
  `${LABEL.source}|(?<![\\w-])[\\w-]{20}|eyJ|://|bearer|authorization|identified|sqlplus|pdp | -[puaw]| --user`,
  "i",
);

/** In text order, with overlapping finds joined. */
export function* findSecrets(text: string): Steps<TextRange[]> {
  const searches = [
    privateKeys(text),
    vendorTokens(text),
    ...DELIMITED.map((pattern) => delimitedSecrets(text, pattern)),
    ...labelledSecrets(text),
  ];
  const spans: TextRange[] = [];
  for (const search of searches) {
    for (const span of search) spans.push(span);
    yield;
  }
  spans.sort((a, b) => a.start - b.start);

  const joined: TextRange[] = [];
  for (const span of spans) {
    const last = joined.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else joined.push(span);
  }
  return joined;
}
