// One pass before the grammar, which would report an unclosed quote or bracket at the end and not where it opens.
import { invalid } from "../errors.ts";
import { MAX_NESTING, tooNested } from "./limits.ts";

const MARKS = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\/\/[^\r\n]*|\/\*.*?\*\/|\/\*|\|\||['"`‘’“”„()[\]{}|]/gs;
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
/** The bars in `[r:a|b]` and in `[n IN list WHERE n:A|B]` join labels. */
const RELATIONSHIP = /^\[\s*(?:\p{ID_Continue}+\s*|`[^`]*`\s*)?:/u;
const LABEL_FOLLOWS = /^\|\p{Lu}\p{ID_Continue}*[\s\]|&]/u;

const place = (start: number) => ({ start, end: start + 1 });
const refuse = (message: string, hint: string, start: number) => invalid(message, hint, place(start));

/**
 * Refuses a text whose quotes or brackets do not pair up. Returns the offsets of the bars that start the value of a
 * comprehension, as in `[n IN list WHERE n:A | n.name]`, where the grammar would otherwise read the labels `A|n`.
 */
export function pairBrackets(text: string): Set<number> {
  const open: { mark: string; index: number; bar?: number }[] = [];
  const bars = new Set<number>();
  for (const { 0: mark, index } of text.matchAll(MARKS)) {
    const inner = open.at(-1);
    if (mark === "/*") throw refuse("This comment is never closed.", "End it with */.", index);
    if (mark.length > 1) continue;
    if (mark in CLOSERS) {
      if (open.push({ mark, index }) > MAX_NESTING) throw tooNested(place(index));
    } else if (mark === "|") {
      if (inner?.mark === "[" && !LABEL_FOLLOWS.test(text.slice(index))) inner.bar = index;
    } else if (")]}".includes(mark)) {
      if (!inner) throw refuse(`This ${mark} closes nothing.`, "Remove it, or add the bracket that opens it.", index);
      if (CLOSERS[inner.mark] !== mark) {
        const hint = `Close it with ${CLOSERS[inner.mark]} first, or remove the ${mark}.`;
        throw refuse(`Found ${mark} while a ${inner.mark} is still open.`, hint, index);
      }
      if (inner.bar !== undefined && !RELATIONSHIP.test(text.slice(inner.index))) bars.add(inner.bar);
      open.pop();
    } else if ("'\"`".includes(mark)) {
      const hint = `End it with ${mark}. Inside a string, a quote is written \\' and a backslash \\\\.`;
      throw refuse(`The quote ${mark} is never closed.`, hint, index);
    } else {
      throw refuse(`${mark} is a curly quote.`, `Use straight quotes: 'text' or "text".`, index);
    }
  }
  const last = open.at(-1);
  if (last) throw refuse(`This ${last.mark} is never closed.`, `Add the missing ${CLOSERS[last.mark]}.`, last.index);
  return bars;
}
