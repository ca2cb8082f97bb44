import { byId, distinct } from "../../../base/lists.ts";
import { type Moment, moment } from "../../../base/time.ts";
import { endOf, overlap, startOf } from "../../../graph/facts.ts";
import { changesById } from "../../../graph/journal.ts";
import type { Fact } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { beginning } from "../../../knowledge/facts/timeline.ts";
import { tellsOfChange } from "./predicates.ts";
import { propertiesOf } from "./properties.ts";

export interface Succession {
  earlier: Fact;
  later: Fact;
  at: Moment;
}

/** A fact, with when it was stored. */
export interface Learned {
  fact: Fact;
  learnedAt: number;
}

/** Tells when each of these facts was stored. */
export async function learnedOf(view: View, facts: readonly Fact[]): Promise<(fact: Fact) => Learned> {
  const changes = byId(await changesById(view, distinct(facts.map((fact) => fact.learned_in))));
  return (fact) => ({ fact, learnedAt: changes.get(fact.learned_in)?.at ?? view.now });
}

/** When it was last said to hold. News of a change that has no date at all is as new as its telling. */
function lastHeld({ fact, learnedAt }: Learned): Moment | undefined {
  const { sourceDate } = propertiesOf(fact);
  const [began, told] = [beginning(fact), typeof sourceDate === "string" ? Date.parse(sourceDate) : Number.NaN];
  if (told > startOf(fact)) return moment(told);
  return began ?? (tellsOfChange(fact) ? moment(learnedAt) : undefined);
}

/** Which of two facts that cannot both hold gives way, and when. There is no answer where dates do not tell. */
export function succession(a: Learned, b: Learned): Succession | undefined {
  if (!overlap(a.fact, b.fact)) return undefined;
  const [first, second] = [follows(a, b), follows(b, a)];
  if (first && !second) return { earlier: b.fact, later: a.fact, at: first };
  return second && !first ? { earlier: a.fact, later: b.fact, at: second } : undefined;
}

/** When `later` takes over from `earlier`, if it is the later of the two. An assistant's word never does. */
function follows(later: Learned, earlier: Learned): Moment | undefined {
  if (propertiesOf(later.fact).relayed) return undefined;
  const began = beginning(later.fact);
  if (began && earlier.fact.valid_from !== null) return began.ms > startOf(earlier.fact) ? began : undefined;
  const [held, before] = [lastHeld(later), lastHeld(earlier)];
  // A period that is over says nothing against a fact that may have begun since.
  if (!held || later.fact.valid_until !== null) return undefined;
  const isNews = tellsOfChange(later.fact) && !tellsOfChange(earlier.fact);
  const newer = before
    ? held.ms > before.ms || (held.ms === before.ms && isNews)
    : isNews || held.ms > earlier.learnedAt;
  const at = began ?? held;
  return newer && at.ms > startOf(earlier.fact) && at.ms < endOf(earlier.fact) ? at : undefined;
}
