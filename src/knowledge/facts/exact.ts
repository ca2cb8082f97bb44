import { distinct, groupBy } from "../../base/lists.ts";
import { addFact, type Claim, coincide, factKey, holdsAt, type Period, sameClaim } from "../../graph/facts.ts";
import { liftRejections } from "../../graph/rejections.ts";
import { type Repeat, recordRepeats } from "../../graph/restatements.ts";
import { type Fact, KEPT, UNREVIEWED } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Writer } from "../../graph/writer.ts";
import { tripleTypeOf } from "./present.ts";

export type NewClaim = Claim & { details?: Period & Partial<Pick<Fact, "properties" | "metadata" | "source">> };

/** Says which facts a caller sees, and so counts as there. */
export type FactFilter = (fact: Fact, now: number) => boolean;

/**
 * Adds the claims that are not there yet, and says which those were.
 * What is `imported` starts unreviewed, whoever brings it, and an ended fact counts as there, unless the claim
 * is for another period or is another type of triple.
 */
export async function addExactly(
  tx: Writer,
  claims: readonly NewClaim[],
  { imported = false, shows = holdsAt }: { imported?: boolean; shows?: FactFilter } = {},
): Promise<boolean[]> {
  const keys = claims.map(factKey);
  // An entity made by this change has no stored facts.
  const stored = await tx.find(
    "facts",
    "key",
    distinct(keys.filter((_, index) => (claims[index]?.subject_id ?? 0) < tx.changeId)),
  );
  const held = groupBy(
    stored.filter((fact) => imported || shows(fact, tx.now)),
    (fact) => fact.key,
  );
  const standing = tx.byOwner && !imported ? KEPT : UNREVIEWED;
  const repeats: Repeat[] = [];
  const added = claims.map((claim, index) => {
    const key = keys[index] ?? "";
    const alike = held.get(key) ?? [];
    const twin = alike.find((fact) => sameClaim(fact, claim) && (!imported || isSameCase(fact, claim)));
    if (twin) repeats.push({ fact: twin, source: claim.details?.source });
    else held.set(key, [...alike, addFact(tx, claim, { key, standing, ...claim.details })]);
    return !twin;
  });
  await recordRepeats(tx, repeats, { imported });
  if (standing === KEPT && tx.project.has_rejections) {
    await tx.flush();
    await liftRejections(tx, claims);
  }
  return added;
}

function isSameCase(fact: Fact, { details = fact }: NewClaim): boolean {
  return coincide(fact, details) && distinct([tripleTypeOf(fact), tripleTypeOf(details)]).length < 2;
}

export async function findExactly(view: View, claims: readonly Claim[], shows: FactFilter = holdsAt): Promise<Fact[]> {
  const wanted = groupBy(claims, factKey);
  const stored = await view.find("facts", "key", [...wanted.keys()]);
  return stored.filter(
    (fact) => shows(fact, view.now) && wanted.get(fact.key)?.some((claim) => sameClaim(fact, claim)),
  );
}
