import { RE2JS, RE2JSException } from "re2js";
import { QueryError } from "../errors.ts";
import type { Budget } from "../run/context.ts";
import { after, type MaybePromise } from "./evaluator.ts";

const MAX_PATTERN = 1000;
const MAX_EXPANSION = 30_000;
/** A match cannot be interrupted, and at worst takes a step for each character and instruction. */
const MAX_STEPS = 5_000_000;
const KEPT_PATTERNS = 8;
const COMPILE_WORK = 100_000;

const compiled = new WeakMap<Budget, Map<string, RE2JS>>();

const tooLarge = (message: string) =>
  new QueryError("Limit", message, "Use a simpler pattern, or CONTAINS, STARTS WITH or ENDS WITH.");

/** At most the work of compiling, which writes out each counted repetition and, to ignore case, each wide range. */
function expansion(pattern: string): number {
  let [size, copies] = [pattern.length, 1];
  for (const [, afterGroup, least, most] of pattern.matchAll(/(\)|\\E)?\{(\d+),?(\d*)\}/g)) {
    const count = Math.max(1, Number(most || least));
    if (afterGroup) copies *= count;
    else size += count;
  }
  const wideRanges = pattern.match(/-(?:\\x\{|[\u1000-\uffff])/g)?.length ?? 0;
  // RE2 itself refuses repetitions that multiply to more than 1,000.
  return size * Math.min(copies, 1000) + wideRanges * 1000;
}

function compilePattern(pattern: string): RE2JS {
  if (pattern.length > MAX_PATTERN) throw tooLarge(`A regular expression may have at most ${MAX_PATTERN} characters.`);
  if (expansion(pattern) > MAX_EXPANSION) throw tooLarge("The regular expression has too many repetitions or ranges.");
  try {
    // Java's flag `u` asks for what is always so here: ignoring case beyond ASCII.
    return RE2JS.compile(pattern.replace(/^\(\?([ims]*)u([ims]*)\)/, "(?$1$2)"));
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw new QueryError(
      "ArgumentError",
      `The regular expression is not valid (${error.message}).`,
      "Use RE2 syntax, which has no lookaround or backreferences. It must match the whole string: '(?i).*tea.*'.",
    );
  }
}

/** `=~`, in time linear in the text. */
export function matchesRegex(text: string, pattern: string, budget: Budget): MaybePromise<boolean> {
  const known = compiled.get(budget) ?? new Map<string, RE2JS>();
  let regex = known.get(pattern);
  const setUp = regex ? 0 : COMPILE_WORK;
  if (!regex) {
    regex = compilePattern(pattern);
    if (known.size >= KEPT_PATTERNS) known.clear();
    compiled.set(budget, known.set(pattern, regex));
  }
  const steps = regex.programSize() * text.length;
  if (steps > MAX_STEPS)
    throw tooLarge(`The regular expression is too complex for a text of ${text.length} characters.`);
  const found = regex.matches(text);
  return after(budget.tick(1 + setUp + Math.floor(steps / 16)), () => found);
}
