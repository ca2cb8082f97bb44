import { byId, distinct } from "../../base/lists.ts";
import { count, head, quoted } from "../../base/text.ts";
import { DAY } from "../../base/zones.ts";
import { endsOf, holdsAt } from "../../graph/facts.ts";
import { changesById } from "../../graph/journal.ts";
import { type Entity, type Fact, UNREVIEWED } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { lostQuotesOf } from "../../knowledge/sources/lost-quotes.ts";
import { ending, type Finding, forgetting } from "./finding.ts";
import { withOutdated } from "./outdated.ts";
import { examinePairs } from "./pairs.ts";

/** Words that tie a statement to the time when it was written, and the days after which it has likely lapsed. */
const PASSING: [RegExp, number][] = [
  [/\b(?:today|tonight|tomorrow|right now|this (?:morning|afternoon|evening))\b/i, 7],
  [/\b(?:this|next) (?:week|weekend|sprint)\b/i, 30],
  [/\b(?:currently|at the moment|for now|temporarily|in progress|(?:this|next) month)\b/i, 90],
];

export async function examineFacts(view: View, facts: readonly Fact[]): Promise<Finding[]> {
  const ends = await endsOf(view, facts);
  // Keeping a fact answers a doubt about where it came from, but does not stop it from lapsing.
  const open = facts.filter((fact) => fact.standing === UNREVIEWED);
  return [
    ...(await withOutdated(view, facts, await examinePairs(view, facts, ends))),
    ...open.flatMap((fact) => [...unverified(view, fact), ...dangling(view, fact, ends)]),
    ...(await unquoted(view, facts)),
    ...(await stale(view, facts)),
  ];
}

function unverified(view: View, fact: Fact): Finding[] {
  if (!fact.unverified_quote) return [];
  const reason =
    fact.source === null
      ? "Its writer gave a quote, but no source to check it against."
      : `Its writer gave a quote that was not found in ${quoted(fact.source)}.`;
  const fix = forgetting(view, "Forget it", fact);
  return [{ kind: "unverified", at: fact.id, reason, facts: [fact], fix }];
}

async function unquoted(view: View, facts: readonly Fact[]): Promise<Finding[]> {
  const lost = await lostQuotesOf(view, facts);
  return facts
    .filter((fact) => lost.has(fact.id) && holdsAt(fact, view.now))
    .map((fact) => {
      const id = view.publicId("fact", fact.id);
      const reason = `The words that it quoted are no longer in their source. If it still holds, keep ${id}.`;
      return { kind: "unquoted", at: fact.id, reason, facts: [fact], fix: ending(view, "End it", fact) };
    });
}

function dangling(view: View, fact: Fact, ends: Map<number, Entity>): Finding[] {
  const missing = [fact.subject_id, fact.object_id].map((id) => ends.get(id ?? 0)).find((end) => end?.hidden);
  if (!missing) return [];
  const fix = forgetting(view, "Forget the link", fact);
  const reason = `There is no entity ${quoted(missing.name)} at its end.`;
  return [{ kind: "orphan", at: fact.id, reason, facts: [fact], fix }];
}

/** Age alone makes nothing stale. */
async function stale(view: View, facts: readonly Fact[]): Promise<Finding[]> {
  const passing = facts
    .filter((fact) => fact.valid_until === null && holdsAt(fact, view.now))
    .flatMap((fact) => {
      const text = head(fact.text ?? "", 2000);
      const [pattern, days] = PASSING.find(([words]) => words.test(text)) ?? [];
      return days ? { fact, days, words: pattern?.exec(text)?.[0] ?? "" } : [];
    });
  const changes = byId(await changesById(view, distinct(passing.map(({ fact }) => fact.learned_in))));
  return passing.flatMap(({ fact, days, words }): Finding[] => {
    const age = Math.floor((view.now - (fact.valid_from_ms ?? changes.get(fact.learned_in)?.at ?? view.now)) / DAY);
    if (age < days) return [];
    const fix = ending(view, "End it today", fact);
    const reason = `It says ${quoted(words)}, and dates from ${count(age, "day", "days")} ago.`;
    return [{ kind: "stale", at: fact.id, reason, facts: [fact], fix }];
  });
}
