// What unreviewed facts have done to others already, from the facts' earlier versions.

import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { Draft } from "../../graph/draft.ts";
import { endOf, singleValuedIn, startOf } from "../../graph/facts.ts";
import { changesById, rootOf, withAllBatches } from "../../graph/journal.ts";
import { type Fact, KEPT } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { inLine, reopenEndedBy } from "../facts/reopen.ts";
import { type Affected, type Effect, showEffects } from "./effects.ts";

/** A fact that a change ended, and the facts of that change that may have taken its place. */
interface Succession {
  ended: Fact;
  heirs: Fact[];
  /** It may have been another of that change's facts. */
  guessed?: boolean;
}

/** For each fact, what it has corrected and ended, and whether rejecting it brings that back. */
export async function effectsSoFar(view: View, facts: readonly Fact[]): Promise<Effect[][]> {
  if (facts.length === 0) return [];
  const versions = await view.versions("facts").where("id", "in", idsOf(facts)).execute();
  const pasts = groupBy(versions, (row) => row.id);
  const successions = [
    ...(await successionsIn(view, distinct(versions.map((row) => row.added_in)))),
    ...(await contradictedBy(view, facts)),
  ];
  const returning = await returningWithout(view, facts);
  const effects: Effect[][] = [];
  for (const fact of facts) {
    const ended = new Map<number, Affected>();
    for (const { ended: other, heirs, guessed } of successions)
      if (heirs.some(({ id }) => id === fact.id))
        ended.set(other.id, { kind: "ended", fact: other, shared: guessed || heirs.length > 1 });
    for (const other of returning.get(fact.id) ?? [])
      ended.set(other.id, { kind: "ended", fact: other, returns: true });
    effects.push(await showEffects(view, [...corrected(fact, pasts.get(fact.id) ?? []), ...ended.values()]));
  }
  return effects;
}

/** What the fact said when the owner last approved it, or else before its latest correction. */
function corrected(fact: Fact, past: Fact[]): Affected[] {
  const before = ({ learned_in }: Fact): Fact | undefined =>
    past.find((row) => row.removed_in === learned_in && row.learned_in < learned_in);
  let approved = before(fact);
  while (approved && approved.standing < KEPT) approved = before(approved);
  const was = approved ?? before(fact);
  const differs = (["key", "valid_from", "valid_until"] as const).some((column) => was?.[column] !== fact[column]);
  return was && differs ? [{ kind: "corrected", fact: was }] : [];
}

/** The facts that these changes cut short and that still are, as they stand now. */
export async function cutsIn(view: View, changes: number[]): Promise<{ ended: Fact; change: number }[]> {
  if (changes.length === 0) return [];
  const closed = await view.versions("facts").where("removed_in", "in", changes).execute();
  const present = byId(await view.find("facts", "id", distinct(idsOf(closed))));
  return closed.flatMap((was) => {
    const ended = present.get(was.id);
    return ended && endOf(ended) < endOf(was) ? [{ ended, change: was.removed_in ?? 0 }] : [];
  });
}

/** An extraction ends what its facts contradict in a later batch, and does not record which of them did. */
async function contradictedBy(view: View, facts: readonly Fact[]): Promise<Succession[]> {
  const written = await changesById(view, distinct(facts.map((fact) => fact.learned_in)));
  const batches = await withAllBatches(view, written);
  const roots = new Map(batches.map((batch) => [batch.id, rootOf(batch)]));
  const settling = batches.filter(({ operation }) => operation.startsWith("deduplication"));
  return (await cutsIn(view, idsOf(settling))).map(({ ended, change }) => {
    const own = facts.filter(
      ({ id, subject_id, learned_in }) =>
        id !== ended.id && subject_id === ended.subject_id && roots.get(learned_in) === roots.get(change),
    );
    const dated = own.filter((heir) => startOf(heir) === endOf(ended));
    return { ended, heirs: dated.length > 0 ? dated : own.filter((heir) => heir.valid_from === null), guessed: true };
  });
}

async function successionsIn(view: View, changes: number[]): Promise<Succession[]> {
  const cuts = await cutsIn(view, changes);
  if (cuts.length === 0) return [];
  const added = await view
    .versions("facts")
    .where("added_in", "in", distinct(cuts.map(({ change }) => change)))
    .where("valid_from", "is not", null)
    .execute();
  const staying = new Set(idsOf(await view.find("facts", "id", distinct(idsOf(added)))));
  const written = groupBy(added, (row) => row.added_in);
  const isSingle = singleValuedIn(view.project);
  return cuts.map(({ ended, change }) => {
    // One that had not begun is left holding at no time, whenever its heir begins.
    const follows = (heir: Fact): boolean =>
      startOf(heir) === endOf(ended) || (startOf(ended) === endOf(ended) && startOf(heir) < endOf(ended));
    const any = (written.get(change) ?? []).filter((heir) => heir.id !== ended.id && follows(heir));
    const own = any.filter((heir) => heir.subject_id === ended.subject_id);
    const values = own.filter((heir) => isSingle(heir) && inLine(ended, heir));
    const heirs = [values, own, any].find((some) => some.length > 0) ?? [];
    return { ended, heirs: heirs.filter(({ id }) => staying.has(id)) };
  });
}

/** By id, what would hold again if that fact alone were rejected. */
async function returningWithout(view: View, facts: readonly Fact[]): Promise<Map<number, Fact[]>> {
  const dated = facts.filter((fact) => fact.valid_from !== null);
  const returning = new Map<number, Fact[]>();
  if (dated.length === 0) return returning;
  const starts = distinct(dated.map((fact) => fact.valid_from));
  const around = await view
    .open("facts")
    .where("subject_id", "in", distinct(dated.map((fact) => fact.subject_id)))
    .where((eb) => eb.or([eb("valid_from", "in", starts), eb("valid_until", "in", starts)]))
    .execute();
  const bySubject = groupBy(around, (fact) => fact.subject_id);
  for (const fact of dated) {
    const others = (bySubject.get(fact.subject_id) ?? []).filter(({ id }) => id !== fact.id);
    if (!others.some((other) => other.valid_until === fact.valid_from)) continue;
    const draft = new Draft(view, fact.id);
    await reopenEndedBy(draft, [fact], others);
    const longer = [...draft.edits.values()].filter(({ was, is }) => endOf(is) > endOf(was));
    returning.set(
      fact.id,
      longer.map(({ was }) => was),
    );
  }
  return returning;
}
