import { type Claim, predicateKey } from "../../../graph/facts.ts";

/** Ways to fill one place in somebody's life: those that say how it stands, and those that tell of a change. */
const SLOTS = [
  {
    states: ["lives_in", "lives_at", "resides_in", "based_in", "located_in", "headquartered_in"],
    changes: ["moved_to", "moves_to", "relocated_to", "relocates_to", "settled_in", "emigrated_to"],
  },
  {
    states: ["works_at", "works_for", "employed_by", "employed_at", "employee_of"],
    changes: ["hired_by", "started_at", "started_working_at", "took_job_at"],
  },
  { states: ["married_to", "spouse_of", "wife_of", "husband_of"], changes: ["married", "remarried"] },
  { states: ["owned_by", "belongs_to", "subsidiary_of"], changes: ["acquired_by", "bought_by", "sold_to"] },
  { states: ["leads", "heads", "runs", "ceo_of", "head_of"], changes: ["took_over", "became_ceo_of"] },
];
const ENDING = /^(?:left|quit|resigned|retired|stopped|no_longer|divorced|sold)(?:_|$)/;
const NEGATION = /^(?:not|never|no|non|cannot|\w+n['’]t|former|formerly|ex|stopped|left|quit|resigned|retired)$/;
const OPPOSITES = [
  /^(?:(lov|lik|enjoy|ador|prefer)|hat|loath|detest|fear|dread|avoid)/,
  /^(?:(before|preced|earlier)|after|follow|later)/,
  /^(?:(buy|bought|acquir)|sell|sold)/,
  /^(?:(support|approv|accept)|oppos|reject|refus)/,
  /^(?:(win|won|beat)|los[et])/,
  /^(?:(increas|rais|gain)|decreas|lower|reduc)/,
  /^(?:(start|beg[aiu]n|open)|end|finish|clos)/,
  /^(?:(hir|marri)|fir(?:ed|es)|divorc)/,
  /^(?:(happy|glad|excited|proud)|sad|angry|upset|worried|ashamed)/,
  /^(?:(parent|mother|father)|child|son|daughter)/,
];

const plain = ({ predicate }: Claim): string => predicateKey(predicate ?? "").replace(/^(?:is|has|now)_(?=\w+_)/, "");

function slotOf(claim: Claim): (typeof SLOTS)[number] | undefined {
  const key = plain(claim);
  return SLOTS.find(({ states, changes }) => states.includes(key) || changes.includes(key));
}

/** The predicates that may fill the same place as this claim's, its own first. */
export function kinOf(claim: Claim): string[] {
  const { states = [], changes = [] } = slotOf(claim) ?? {};
  return [...new Set([claim.predicate ?? "", ...states, ...changes])];
}

export const sameEnds = (a: Claim, b: Claim): boolean => a.subject_id === b.subject_id && a.object_id === b.object_id;

/** Whether two relations are about the same matter, without which no model's word makes one end the other. */
export function mayClash(a: Claim, b: Claim): boolean {
  const sameMatter = plain(a) === plain(b) || (slotOf(a) !== undefined && slotOf(a) === slotOf(b));
  return sameEnds(a, b) ? !sameMatter : sameMatter && (a.subject_id === b.subject_id || a.object_id === b.object_id);
}

export function tellsOfChange(claim: Claim): boolean {
  return ENDING.test(plain(claim)) || (slotOf(claim)?.changes.includes(plain(claim)) ?? false);
}

/** Predicates that an embedding puts side by side, though one denies the other, reverses it or gives another number. */
export function opposed(a: Claim, b: Claim): boolean {
  const [ours = [], theirs = []] = [a, b].map((claim) => plain(claim).split("_"));
  const differ = (trait: (words: string[]) => unknown): boolean => trait(ours) !== trait(theirs);
  const undoes = (words: string[], others: string[]): boolean =>
    words.some((word) => others.includes(word.match(/^(?:un|dis|mis|non)(.+)/)?.[1] ?? "_"));
  const side = (words: string[], pair: RegExp): boolean | undefined =>
    words.map((word) => pair.exec(word)).flatMap((match) => (match ? match[1] !== undefined : []))[0];
  return (
    differ((words) => words.some((word) => NEGATION.test(word))) ||
    differ((words) => words.filter((word) => /\d/.test(word)).join()) ||
    undoes(ours, theirs) ||
    undoes(theirs, ours) ||
    ours.join("_") === `${theirs.join("_")}_by` ||
    theirs.join("_") === `${ours.join("_")}_by` ||
    OPPOSITES.some((pair) => new Set([side(ours, pair), side(theirs, pair), undefined]).size === 3)
  );
}
