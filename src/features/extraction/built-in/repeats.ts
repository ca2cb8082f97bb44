import { foldCase, squeeze } from "../../../base/text.ts";
import type { Comparison, ComparisonVerdict, PlainTriple } from "../extractor.ts";
import { SAME_PREDICATE } from "./lexicon.ts";
import { thirdPerson } from "./words.ts";

const nameKey = (name: string): string => squeeze(foldCase(name)).replace(/^the /, "");

/** The forms that a predicate may stand for. Tense stays: having worked somewhere is not working there. */
function forms(predicate: string): string[] {
  const plain = foldCase(predicate).replaceAll(" ", "_");
  const [verb = "", ...rest] = plain.replace(/^(?:is|are)_(?=[a-z]+_|[a-z]+ing$)/, "").split("_");
  const stem = verb.replace(/ing$/, "");
  const verbs = [verb, ...(stem === verb ? [verb] : [stem, `${stem}e`]).map(thirdPerson)];
  return verbs.map((form) => [form, ...rest].join("_")).map((form) => SAME_PREDICATE.get(form) ?? form);
}

function same(a: PlainTriple, b: PlainTriple): boolean {
  if (nameKey(a.subject) !== nameKey(b.subject) || nameKey(a.object) !== nameKey(b.object)) return false;
  const theirs = forms(b.predicate);
  return forms(a.predicate).some((form) => theirs.includes(form));
}

/** Grammar alone cannot tell that two statements exclude each other, so none is said to. */
export function verdictOn({ fresh, stored }: Comparison): ComparisonVerdict {
  return { repeats: stored.flatMap((other, index) => (same(fresh, other) ? [index] : [])), contradicts: [] };
}
