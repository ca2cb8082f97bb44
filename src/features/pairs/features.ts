// What is known of two facts, as the named numbers from which `fitted.json` makes a likelihood.
import { sum } from "../../base/lists.ts";
import { predicateKey } from "../../graph/facts.ts";
import { saysAlso, saysChange, saysDone, saysPlan, takesMany, takesOne } from "../../knowledge/pairs/cues.ts";
import { type FactDocument, type Related, termsOf } from "../recall/index.ts";

const SAME_MATTER = 0.7;
/** Texts that are less close in meaning than this are as far apart as any two. */
const UNRELATED = 0.1;

interface Statement {
  document: FactDocument;
  terms: Set<string>;
  /** Those of its ends' names too. */
  allTerms: Set<string>;
  predicate?: string;
  /** Its terms with a digit. */
  numbers: string[];
  isPlan: boolean;
  /** It says that something changed, or was done. */
  isNews: boolean;
}

interface Both {
  fresh: Statement;
  known: Statement;
}

export interface Comparison extends Both {
  /** How close the two are in meaning, or with no model in words. */
  closeness: number;
  /** That of the closest among the other known facts. */
  rival: number;
  /** That of the next few, which says how close things are around here. */
  usual: number;
  /** How many of the known facts are about the entity of the fresh one. */
  siblings: number;
  /** The rarities of the terms that both have. */
  shared: number[];
  /** Dice's coefficient of their texts' terms. */
  overlap: number;
}

function statementOf(document: FactDocument): Statement {
  const { fact, object, text, names } = document;
  const predicate = fact.predicate === null ? undefined : predicateKey(fact.predicate).replaceAll("_", " ");
  const terms = new Set(termsOf(object ? `${predicate} ${object.name}` : text));
  const said = predicate ?? text;
  return {
    document,
    terms,
    allTerms: new Set([...terms, ...termsOf(names)]),
    predicate,
    numbers: [...terms].filter((term) => /\d/.test(term)),
    isPlan: saysPlan(said),
    isNews: saysChange(said) || saysDone(said),
  };
}

/** A fact beside each of its related ones. */
export function comparisonsOf({ document, byMeaning, rarity, others }: Related): Comparison[] {
  const fresh = statementOf(document);
  const all = others.map(({ document: other, meaning = 0 }) => {
    const known = statementOf(other);
    const common = [...fresh.terms].filter((term) => known.terms.has(term));
    const overlap = (2 * common.length) / (fresh.terms.size + known.terms.size || 1);
    const alike =
      document.entity.id === other.entity.id ? common : [...fresh.allTerms].filter((term) => known.allTerms.has(term));
    const shared = alike.map((term) => rarity.get(term) ?? 0);
    const byWords =
      sum(common.map((term) => rarity.get(term) ?? 0)) / Math.sqrt(fresh.terms.size * known.terms.size || 1);
    const both = { fresh, known };
    // Two values of one relation are the same matter, however unlike their names.
    const least = samePredicate(both) && (sameSubject(both) || sameObject(both)) ? SAME_MATTER : -1;
    return { ...both, overlap, shared, closeness: Math.max(least, byMeaning ? meaning : Math.sqrt(byWords)) };
  });
  const ranked = all.filter(({ known }) => known.document.id < document.id).sort((a, b) => b.closeness - a.closeness);
  const siblings = Math.max(1, ranked.filter(sameSubject).length);
  const usual = sum(ranked.slice(2, 8).map(({ closeness }) => closeness)) / 6;
  return all.map((one) => ({ ...one, usual, siblings, rival: ranked.find((other) => other !== one)?.closeness ?? 0 }));
}

type Test = (comparison: Comparison) => number | boolean;

export const sameSubject = ({ fresh, known }: Both): boolean => fresh.document.entity.id === known.document.entity.id;
export const samePredicate = ({ fresh, known }: Both): boolean =>
  fresh.predicate !== undefined && fresh.predicate === known.predicate;
export const sameObject = ({ fresh, known }: Both): boolean =>
  fresh.document.object !== undefined && fresh.document.object.id === known.document.object?.id;

function names(one: Statement, other: Statement): boolean {
  const name = termsOf(other.document.entity.name);
  return name.length > 0 && name.every((term) => one.allTerms.has(term));
}

const lacks = (one: Statement, other: Statement): boolean => one.numbers.some((term) => !other.terms.has(term));
/** Whether the texts are alike but for numbers, days and names, where two facts about different things differ in a noun. */
function differInValues({ fresh, known, overlap }: Comparison): boolean {
  const own = (one: Statement, other: Statement): string[] => {
    const values = termsOf((one.document.text.match(/(?<=\s)\p{Lu}\S*|\d+/gu) ?? []).join(" "));
    return [...one.terms].filter((term) => !other.terms.has(term) && !values.includes(term) && !/\d/.test(term));
  };
  return (
    !fresh.predicate &&
    (overlap > 0 || (lacks(fresh, known) && lacks(known, fresh))) &&
    own(fresh, known).length + own(known, fresh).length === 0
  );
}

const isDated = ({ document }: Statement): boolean => document.fact.valid_from !== null;
const hasYear = ({ numbers }: Statement): boolean => numbers.some((term) => /^(?:19|20)\d\d$/.test(term));
const wording = ({ predicate, document }: Statement): string => predicate ?? document.text;
const tellsChange = ({ fresh }: Comparison): boolean => saysChange(wording(fresh));

/** Two pieces of news that are far apart in meaning, and alike only in their words of change. */
export function shareOnlyCues({ fresh, known, closeness }: Comparison): boolean {
  if (closeness >= UNRELATED || known.isPlan || !saysChange(wording(fresh)) || !saysChange(wording(known)))
    return false;
  const cues = termsOf(wording(fresh).split(/\s+/).filter(saysChange).join(" "));
  return [...fresh.terms].every((term) => !known.terms.has(term) || cues.includes(term));
}

/** From 0 to 1: how far two texts are one sentence with other values. */
const template = ({ overlap, fresh }: Comparison): number =>
  fresh.predicate ? 0 : Math.min(1, Math.max(0, overlap - 0.25) * 2.5);

/** Each with the sign that its weight may take, which keeps a fit to few examples sensible. */
export const FEATURES: Record<string, [sign: 1 | -1, Test]> = {
  closeness: [1, ({ closeness }) => Math.min(closeness, 0.8)],
  "above the usual": [1, ({ closeness, usual }) => Math.min(closeness - usual, 0.5)],
  "behind the closest": [-1, ({ closeness, rival }) => Math.min(0.5, Math.max(0, rival - closeness))],
  "the closest": [1, ({ closeness, rival }) => closeness > rival],
  "rarest shared word": [1, ({ shared }) => Math.max(0, ...shared)],
  "shared words": [1, ({ shared }) => Math.log1p(sum(shared))],
  "same entity": [1, sameSubject],
  "names the other's entity": [
    1,
    (both) => !sameSubject(both) && (names(both.fresh, both.known) || names(both.known, both.fresh)),
  ],
  "same sentence, same entity": [1, (both) => (sameSubject(both) ? template(both) : 0)],
  "same sentence, other entity": [-1, (both) => (sameSubject(both) ? 0 : template(both))],
  "other entity, and no news": [-1, (both) => !sameSubject(both) && !both.fresh.isNews && !isDated(both.fresh)],
  "other numbers": [1, (both) => sameSubject(both) && lacks(both.fresh, both.known) && lacks(both.known, both.fresh)],
  "word of change": [1, tellsChange],
  "word of completion": [1, ({ fresh }) => saysDone(wording(fresh))],
  "word of addition": [-1, ({ fresh }) => saysAlso(wording(fresh))],
  "is a plan": [-1, ({ fresh }) => fresh.isPlan && !fresh.isNews],
  "follows a plan": [1, ({ fresh, known }) => known.isPlan && (!fresh.isPlan || fresh.isNews)],
  "news of the same matter": [
    1,
    ({ fresh, closeness, usual }) => (fresh.isNews ? Math.min(0.5, Math.max(0, closeness - usual)) : 0),
  ],
  "same words but for values": [1, (both) => sameSubject(both) && differInValues(both)],
  "change of one of few": [
    1,
    (both) => (sameSubject(both) && tellsChange(both) && both.closeness > both.rival ? 1 / both.siblings : 0),
  ],
  "both of one value": [
    1,
    (both) => sameSubject(both) && takesOne(wording(both.fresh)) && takesOne(wording(both.known)),
  ],
  "both of many values": [
    -1,
    ({ fresh, known }) => takesMany(wording(fresh)) && takesMany(wording(known)) && !fresh.isNews,
  ],
  "same opening": [
    1,
    (both) => sameSubject(both) && !both.fresh.predicate && [...both.fresh.terms][0] === [...both.known.terms][0],
  ],
  "no word in common": [-1, ({ overlap, fresh }) => overlap === 0 && !fresh.isNews],
  "has a start": [1, ({ fresh }) => isDated(fresh)],
  "two events": [-1, ({ fresh, known }) => hasYear(fresh) && hasYear(known) && !known.isPlan],
  "same relation, of one value": [
    1,
    (both) => samePredicate(both) && sameSubject(both) && takesOne(wording(both.fresh)),
  ],
  "same relation, with a start": [
    1,
    (both) => samePredicate(both) && (sameSubject(both) || sameObject(both)) && isDated(both.fresh),
  ],
  "any other relation": [
    -1,
    (both) =>
      both.fresh.predicate !== undefined &&
      !(
        samePredicate(both) &&
        (sameSubject(both)
          ? takesOne(wording(both.fresh)) || isDated(both.fresh)
          : sameObject(both) && isDated(both.fresh))
      ),
  ],
  "a statement after a relation": [
    -1,
    ({ fresh, known }) => fresh.predicate === undefined && known.predicate !== undefined && !fresh.isNews,
  ],
};

export const featuresOf = (comparison: Comparison): number[] =>
  Object.values(FEATURES).map(([, test]) => Number(test(comparison)));
