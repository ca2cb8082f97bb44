import { sum } from "../../base/lists.ts";
import { endOf, singleValuedIn, startOf } from "../../graph/facts.ts";
import { changesById } from "../../graph/journal.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { selvesAmong } from "../../knowledge/entities/me.ts";
import { isHandOff } from "../../knowledge/hand-offs.ts";
import { hasOneHolder, saysChange, saysDone } from "../../knowledge/pairs/cues.ts";
import { plainWordingOf } from "../../knowledge/pairs/plain-wording.ts";
import type { PairRow } from "../../knowledge/pairs/tables.ts";
import { type Indexer, isByModel, relatedTo } from "../recall/index.ts";
import {
  type Comparison,
  comparisonsOf,
  FEATURES,
  featuresOf,
  sameObject,
  samePredicate,
  sameSubject,
  shareOnlyCues,
} from "./features.ts";
import fitted from "./fitted.json" with { type: "json" };

/** A fact outdates at most this many. */
const MOST = 2;
/** A longer text is a document, of which a later one seldom outdates the whole. */
const LONGEST_TEXT = 1000;
/** This many facts of one pattern, written at once, are a list. */
const LIST = 4;
const ONE_PATTERN = 0.5;

export type Method = keyof typeof fitted;

const isStatement = (fact: Fact): boolean => (fact.text?.length ?? 0) <= LONGEST_TEXT;

/** The earlier facts that are worth weighing against this one. */
export async function candidatesFor(
  view: View,
  fact: Fact,
  indexer?: Indexer,
): Promise<{ method: Method; candidates: Comparison[] }> {
  const isCompared = isStatement(fact) && endOf(fact) > view.now;
  const related = isCompared ? await relatedTo(view, fact, indexer) : undefined;
  if (!related || isHandOff(related.document.entity)) return { method: "words", candidates: [] };
  const all = comparisonsOf(related);
  const alike = all.filter((one) => (one.fresh.predicate ? samePredicate(one) : one.overlap >= ONE_PATTERN));
  const isListed = (change: number): boolean =>
    alike.filter(({ known }) => known.document.fact.learned_in === change).length +
      Number(change === fact.learned_in) >=
    LIST;
  const selves = await selvesAmong(view, [related.document.entity, ...all.map(({ known }) => known.document.entity)]);
  const candidates = all.filter((one) => {
    const other = one.known.document.fact;
    if (other.id > fact.id || !isStatement(other) || other.key === fact.key) return false;
    if (isHandOff(one.known.document.entity)) return false;
    // What teammates say of themselves is about two people, though a role can pass from one to the other.
    const isHandedOn = samePredicate(one) && sameObject(one);
    if (!sameSubject(one) && selves.has(fact.subject_id) && selves.has(other.subject_id) && !isHandedOn) return false;
    if (leavesSomethingElse(one.fresh, one.known) || leavesSomethingElse(one.known, one.fresh)) return false;
    if (finishesSomethingElse(one) || repeats(one)) return false;
    if (related.byMeaning && shareOnlyCues(one)) return false;
    // The timeline has already ended whatever such a value replaces.
    if (samePredicate(one) && singleValuedIn(view.project)(fact)) return false;
    if (samePredicate(one) && !sameSubject(one) && !(sameObject(one) && hasOneHolder(one.fresh.predicate ?? "")))
      return false;
    return !(
      alike.includes(one) &&
      isListed(other.learned_in) &&
      (other.learned_in === fact.learned_in || !sameSubject(one))
    );
  });
  return { method: related.byMeaning ? "meaning" : "words", candidates };
}

/** To leave one thing says nothing of a relation to another, as a job says nothing of a home. */
function leavesSomethingElse(one: Comparison["fresh"], other: Comparison["known"]): boolean {
  const { entity, object } = other.document;
  const leaves = /^(?:left|quit|(?:resigned|retired|departed|dismissed) from)$/.test(one.predicate ?? "");
  return leaves && object !== undefined && ![entity.id, object.id].includes(one.document.object?.id ?? 0);
}

/** To finish one thing says nothing of a relation to another kind of thing, unless that relation was a plan. */
function finishesSomethingElse({ fresh, known }: Comparison): boolean {
  const [done, other] = [fresh.document.object, known.document.object];
  if (!done || !other || known.isPlan || saysChange(fresh.predicate ?? "")) return false;
  const isApart = ![known.document.entity.id, other.id].includes(done.id);
  return saysDone(fresh.predicate ?? "") && isApart && done.type.toLowerCase() !== other.type.toLowerCase();
}

/** The same statement in other words is a duplicate, which `tidy` finds. */
function repeats(one: Comparison): boolean {
  if (!sameSubject(one) || one.fresh.predicate || one.known.predicate) return false;
  const [fresh, known] = [one.fresh, one.known].map(({ document }) =>
    plainWordingOf(document.text, document.entity.name),
  );
  return fresh?.words === known?.words && fresh?.negated === known?.negated;
}

/** A move and a home share no word, and with no type nothing tells whether the move was to a town. */
function mayMoveHome(one: Comparison): boolean {
  const { fresh, known } = one;
  const mayBePlace = /^(?:thing|place|location|city|town|village|country)?$/i.test(fresh.document.object?.type ?? "");
  const isMove = /^(?:moved|relocated) to$/.test(fresh.predicate ?? "") && known.predicate === "lives in";
  return isMove && mayBePlace && sameSubject(one) && !sameObject(one);
}

/** The pairs that a fact makes with earlier ones, likeliest first. */
export async function compare(view: View, fact: Fact, indexer?: Indexer): Promise<PairRow[]> {
  const { method, candidates } = await candidatesFor(view, fact, indexer);
  const { bias, least } = fitted[method];
  const weights = Object.keys(FEATURES).map((name) => (fitted[method].weights as Record<string, number>)[name] ?? 0);
  const likely = candidates
    .map((one) => {
      const odds = bias + sum(featuresOf(one).map((value, at) => value * (weights[at] ?? 0)));
      const likelihood = Math.max(1 / (1 + Math.exp(-odds)), mayMoveHome(one) ? least : 0);
      return { one, other: one.known.document.fact, likelihood };
    })
    .filter(({ likelihood }) => likelihood >= least)
    .sort((a, b) => b.likelihood - a.likelihood || b.other.id - a.other.id);

  const pairs: PairRow[] = [];
  for (const { one, other, likelihood } of likely) {
    if (pairs.length === MOST) break;
    if ((await saidTogether(view, fact, other)) || (await isCourseOrSkill(view, fact, other))) continue;
    if (await drawnTogether(view, one)) continue;
    const [older, newer] = (await isLateNews(view, fact, other)) ? [fact, other] : [other, fact];
    pairs.push({
      project_id: view.project.id,
      older_id: older.id,
      newer_id: newer.id,
      older_learned_in: older.learned_in,
      newer_learned_in: newer.learned_in,
      likelihood: Math.round(likelihood * 1000),
    });
  }
  return pairs;
}

async function cameBy(view: View, fact: Fact, operation: string): Promise<boolean> {
  const [change] = await changesById(view, [fact.learned_in]);
  return change?.operation === operation;
}

/** Whether a fact is older than one stored before it: by its start, or as an import of what the other says has changed. */
async function isLateNews(view: View, fact: Fact, other: Fact): Promise<boolean> {
  if (fact.valid_from !== null) return startOf(fact) < startOf(other) && startOf(fact) <= view.now;
  // Within one file, the order of the facts counts.
  if (fact.learned_in === other.learned_in || saysChange(fact.text ?? "") || !saysChange(other.text ?? ""))
    return false;
  return cameBy(view, fact, "import");
}

/** Whoever states two facts in one breath means both, unless their dates or words say otherwise. An import is no breath. */
async function saidTogether(view: View, fact: Fact, other: Fact): Promise<boolean> {
  if (fact.learned_in !== other.learned_in || startOf(fact) > startOf(other) || saysChange(fact.text ?? ""))
    return false;
  return cameBy(view, fact, "remember");
}

/** A model that draws two facts from one passage has read both, so a word of change in one is about something else. */
async function drawnTogether(view: View, one: Comparison): Promise<boolean> {
  const [fact, other] = [one.fresh.document.fact, one.known.document.fact];
  if (!isByModel(one.fresh.document) || !isByModel(one.known.document)) return false;
  if (fact.learned_in !== other.learned_in || startOf(fact) > startOf(other) || samePredicate(one)) return false;
  const evidence = await view.find("evidence", "fact_id", [fact.id, other.id]);
  const passagesOf = ({ id }: Fact): number[] =>
    evidence.filter((row) => row.fact_id === id).map((row) => row.passage_id);
  return passagesOf(fact).some((passage) => passagesOf(other).includes(passage));
}

/** A topic's or a skill's description, body and links are kept by their own tools, and do not lapse. */
async function isCourseOrSkill(view: View, ...facts: Fact[]): Promise<boolean> {
  const subjects = facts.map((fact) => fact.subject_id);
  const owners = [
    ...(await view.find("topics", "entity_id", subjects)),
    ...(await view.find("skill_nodes", "entity_id", subjects)),
  ];
  return facts.some((fact) =>
    owners.some(
      (row) =>
        row.entity_id === fact.subject_id &&
        (fact.text === null || row.description_id === fact.id || ("body_id" in row && row.body_id === fact.id)),
    ),
  );
}
