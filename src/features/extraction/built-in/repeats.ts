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

const sameEnds = (a: PlainTriple, b: PlainTriple): boolean =>
  nameKey(a.subject) === nameKey(b.subject) && nameKey(a.object) === nameKey(b.object);

function same(a: PlainTriple, b: PlainTriple): boolean {
  if (!sameEnds(a, b)) return false;
  const theirs = forms(b.predicate);
  return forms(a.predicate).some((form) => theirs.includes(form));
}

const LEAVING = /^(?:left|quit|(?:resigned|retired|dismissed)_from|departed(?:_from)?)$/;
const POST =
  /^(?:works_at|leads|manages|member_of|(?!was_)(?:\w+_)?(?:c.o|vp|president|chair\w*|director|manager|head)_(?:of|at))$/;

function leaves(a: PlainTriple, b: PlainTriple): boolean {
  return sameEnds(a, b) && LEAVING.test(a.predicate) && forms(b.predicate).some((form) => POST.test(form));
}

/** The one contradiction that grammar can tell is between a post and leaving it. Dates decide which gives way. */
export function verdictOn({ fresh, stored }: Comparison): ComparisonVerdict {
  const those = (fits: (other: PlainTriple) => boolean): number[] =>
    stored.flatMap((other, index) => (fits(other) ? index : []));
  return {
    repeats: those((other) => same(fresh, other)),
    contradicts: those((other) => leaves(fresh, other) || leaves(other, fresh)),
  };
}
