import { byId, chunks, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { endOf, overlap, predicateKey, startOf } from "../../graph/facts.ts";
import { type Entity, type Fact, PINNED } from "../../graph/schema.ts";
import { givenTogether, Slots } from "../../graph/slots.ts";
import type { View } from "../../graph/view.ts";
import { type PlainWording, plainWordingOf } from "../../knowledge/pairs/plain-wording.ts";
import { answersTo } from "../../knowledge/pairs/settle.ts";
import { droppingLater, type Finding, forgetting, revising } from "./finding.ts";

/** A fact is compared with this many of its entity's newest. */
const MOST_SIBLINGS = 500;
const MOST_READ = 5000;
/** Few enough that only an unusually large entity fills a read, after which each is read by itself. */
const SUBJECTS_A_READ = 100;
const LONGEST_TEXT = 2000;

interface ComparedFact extends PlainWording {
  fact: Fact;
}

/** Facts that repeat or contradict an older one about the same entity. Words decide, never vectors. */
export async function examinePairs(view: View, facts: readonly Fact[], names: Map<number, Entity>): Promise<Finding[]> {
  const subjects = distinct(facts.map((fact) => fact.subject_id));
  const siblings: Fact[] = [];
  for (const some of chunks(subjects, SUBJECTS_A_READ)) siblings.push(...(await siblingsOf(view, some)));
  const slots = await Slots.load(view, [...siblings, ...facts]);
  const readings = [...byId([...siblings, ...facts]).values()]
    .filter((fact) => (fact.text?.length ?? 0) <= LONGEST_TEXT)
    .sort((a, b) => a.id - b.id)
    .map((fact) => read(fact, names.get(fact.subject_id)?.name ?? "", slots.of(fact)))
    .filter(({ words }) => words !== "");
  const asked = new Set(idsOf(facts));
  const repeats: [Fact, Fact][] = [];
  const findings: Finding[] = [];

  for (const group of groupBy(readings, ({ fact, words }) => `${fact.subject_id} ${words}`).values()) {
    for (const { fact, negated } of group.filter((one) => group.length > 1 && asked.has(one.fact.id))) {
      const older = group.filter((other) => other.fact.id < fact.id && overlap(other.fact, fact));
      const same = older.find(
        (other) =>
          other.negated === negated &&
          other.fact.properties === fact.properties &&
          other.fact.metadata === fact.metadata,
      );
      const opposite = older.findLast((other) => other.negated !== negated);
      if (same) repeats.push([same.fact, fact]);
      else if (opposite) findings.push(...contradiction(view, opposite.fact, fact, "One denies what the other says"));
    }
  }
  const framed = readings.filter(({ frame, fact }) => frame !== undefined && endOf(fact) > view.now);
  for (const group of groupBy(framed, ({ fact, frame }) => `${fact.subject_id} ${frame}`).values()) {
    const [older, newer] = group.slice(-2);
    if (!older || !newer || !asked.has(newer.fact.id) || older.words === newer.words) continue;
    const { predicate } = newer.fact;
    // Three or more statements that differ in a number are a list.
    if ((predicate === null && group.length > 2) || !overlap(older.fact, newer.fact)) continue;
    if (givenTogether(older.fact, newer.fact)) continue;
    const why =
      predicate === null ? "They give different numbers" : `${quoted(predicate)} takes one value, and has two`;
    findings.push(...contradiction(view, older.fact, newer.fact, why));
  }
  const cited = new Set((await view.find("evidence", "fact_id", idsOf(repeats.flat()))).map((row) => row.fact_id));
  return [...findings, ...repeats.flatMap(([older, newer]) => repeat(view, older, newer, cited))];
}

function read(fact: Fact, subject: string, slot: string | undefined): ComparedFact {
  if (fact.text !== null) return { fact, ...plainWordingOf(fact.text, subject) };
  const predicate = predicateKey(fact.predicate ?? "");
  const { words, negated } = plainWordingOf(predicate.replaceAll("_", " "), "");
  return {
    fact,
    words: `${words || predicate}\n${fact.object_id}`,
    negated,
    frame: slot && `\n${slot}`,
  };
}

async function siblingsOf(view: View, subjects: number[]): Promise<Fact[]> {
  const all = await view.open("facts").where("subject_id", "in", subjects).limit(MOST_READ).execute();
  if (all.length < MOST_READ) return all;
  const facts: Fact[] = [];
  const newest = view.open("facts").orderBy("position", "desc").limit(MOST_SIBLINGS);
  for (const id of subjects) facts.push(...(await newest.where("subject_id", "=", id).execute()));
  return facts;
}

/** The one to forget stands no higher than the other, and has no date or rule that would be lost. */
function repeat(view: View, older: Fact, newer: Fact, cited: Set<number>): Finding[] {
  const rank = (fact: Fact): number => 2 * fact.standing + Number(cited.has(fact.id));
  const spare = (goes: Fact, stays: Fact): boolean =>
    goes.standing < PINNED &&
    goes.standing <= stays.standing &&
    goes.rule <= stays.rule &&
    (goes.valid_from === null || startOf(goes) === startOf(stays)) &&
    endOf(goes) === endOf(stays);
  const [first, second] = rank(newer) <= rank(older) ? [newer, older] : [older, newer];
  const [goes, stays] = spare(first, second) ? [first, second] : [second, first];
  if (!spare(goes, stays)) return [];
  const reason = "These say the same in nearly the same words.";
  const [fix, swapped] = [goes, stays].map((fact) => forgetting(view, "Forget the repeat", fact));
  return [{ kind: "repeat", at: newer.id, reason, facts: [goes, stays], fix, swapped }];
}

/** What the owner has approved wins. Otherwise the later news does, and the earlier stays in history. */
function contradiction(view: View, older: Fact, newer: Fact, why: string): Finding[] {
  const [earlier, later] =
    newer.valid_from !== null && startOf(newer) < startOf(older) ? [newer, older] : [older, newer];
  if (Math.min(endOf(older), endOf(newer)) <= view.now) return [];
  const base = { kind: "contradiction" as const, at: newer.id, reason: `${why}, and both hold now.` };
  const endEarlier = revising(
    "End the earlier one",
    answersTo(view, { older: earlier, newer: later }).replaced,
    earlier,
  );
  if (later.standing < earlier.standing) {
    const fix = forgetting(view, "Forget the later one", later);
    return [{ ...base, facts: [later, earlier], fix, swapped: endEarlier }];
  }
  return [{ ...base, facts: [earlier, later], fix: endEarlier, swapped: droppingLater(view, later) }];
}
