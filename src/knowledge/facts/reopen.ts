import { distinct, groupBy, idsOf } from "../../base/lists.ts";
import { optionalTime } from "../../base/time.ts";
import { earliest, endingAt, endOf, type Period, predicateKey } from "../../graph/facts.ts";
import { isProtected } from "../../graph/rules.ts";
import type { Fact } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { Timelines } from "./timeline.ts";

/**
 * Gives back their time to the facts that these, now removed or corrected, cut short: by a new single value, or by `replaces`.
 * `known` saves reading their subjects' facts, and needs only those that begin or end where one of these began.
 */
export async function reopenEndedBy(tx: Writer, removed: readonly Fact[], known?: Fact[]): Promise<void> {
  const successors = removed.filter((fact) => fact.valid_from !== null);
  const around = known ?? (await tx.find("facts", "subject_id", distinct(successors.map((fact) => fact.subject_id))));
  const starting = (facts: readonly Fact[]): Map<string, Fact[]> =>
    groupBy(facts, (fact) => `${fact.subject_id} ${fact.valid_from}`);
  const [gone, staying] = [starting(successors), starting(around)];
  const handover = (fact: Fact): string => `${fact.subject_id} ${fact.valid_until}`;
  const ended = around
    .filter((fact) => gone.has(handover(fact)) && (tx.byOwner || !isProtected(fact)))
    // The latest first, so that an earlier one finds it in its way.
    .sort((a, b) => b.id - a.id);
  if (ended.length === 0) return;
  const heirs = distinct(ended.map(handover)).flatMap((at) => [...(gone.get(at) ?? []), ...(staying.get(at) ?? [])]);
  const versions = groupBy(
    await tx
      .versions("facts")
      .where("id", "in", idsOf([...ended, ...heirs]))
      .execute(),
    (row) => row.id,
  );
  const lines = await Timelines.load(tx, ended, { since: earliest(ended.map(endOf)) });

  for (const fact of ended) {
    const past = (versions.get(fact.id) ?? []).sort((a, b) => a.added_in - b.added_in);
    const suspects = gone.get(handover(fact)) ?? [];
    if (lines.isSingle(fact) && suspects.some((other) => inLine(fact, other))) {
      const longer = await uncut(tx, fact, past);
      if (longer) lines.prolong(fact, longer);
      continue;
    }
    const longer = past.findLast((version) => endOf(version) > endOf(fact));
    if (!longer) continue;
    // A proposal is learned in one change and placed in another, and a correction is learned anew.
    const byThatChange = (other: Fact): boolean =>
      [other, ...(versions.get(other.id) ?? [])].some(
        ({ learned_in, added_in }) => learned_in === longer.removed_in || added_in === longer.removed_in,
      );
    // Which of one call's facts replaced it is not recorded, so it stays ended while any of them stands.
    if (suspects.some(byThatChange) && !staying.get(handover(fact))?.some(byThatChange)) lines.prolong(fact, longer);
  }
  await tx.flush();
}

export const inLine = (fact: Fact, other: Fact): boolean =>
  predicateKey(other.predicate ?? "") === predicateKey(fact.predicate ?? "");

/** The end that a single value had before it was cut short, going back past each cut by a value that has since gone. */
async function uncut(tx: Writer, fact: Fact, past: Fact[]): Promise<Period | undefined> {
  const given = { ...fact, ...endingAt(optionalTime(fact.given_until || undefined, "validUntil")) };
  const periods = fact.given_until === null ? past : [given, ...past];
  const longerThan = (period: Period): Period | undefined => periods.findLast((other) => endOf(other) > endOf(period));
  let period = longerThan(fact);
  while (period && longerThan(period)) {
    const closed = tx.versions("facts").where("removed_in", ">", 0).where("subject_id", "=", fact.subject_id);
    const cutters = await closed.where("valid_from_ms", "=", endOf(period)).execute();
    if (!cutters.some((other) => inLine(fact, other))) break;
    period = longerThan(period);
  }
  return period;
}
