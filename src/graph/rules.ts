// A rule is kept only once the owner has seen it as a rule, and from then on it is the owner's to change.
import { CairnError } from "../base/errors.ts";
import { openRules } from "./facts.ts";
import { type Fact, KEPT, PINNED } from "./schema.ts";
import { signature } from "./table.ts";
import type { Delta, Writer } from "./writer.ts";

type Rank = Pick<Fact, "standing" | "rule">;

/** What an agent may not change of a kept rule. It may still add a quote or a missing start. */
const BINDING = ["key", "rule", "standing", "valid_until_ms"];

export const isKeptRule = ({ rule, standing }: Rank): boolean => rule === 1 && standing >= KEPT;

/** Only the owner may reword, end or remove it. */
export const isProtected = (fact: Rank): boolean => fact.standing === PINNED || isKeptRule(fact);

/** What two statements of one fact come to. An unreviewed rule does not borrow the other's standing. */
export function jointRank(a: Rank, b: Rank): Rank {
  const standing = Math.max(a.standing, b.standing);
  return { standing, rule: standing >= KEPT ? Number([a, b].some(isKeptRule)) : Math.max(a.rule, b.rule) };
}

/** Refuses an agent's write that would make, alter or unmake a kept rule. `renamed` has the ids of entities. */
export async function guardRules(tx: Writer, { facts }: Delta, renamed: readonly number[]): Promise<void> {
  const altered = facts.flatMap(({ before, after }) =>
    before && (!after || signature(before, BINDING) !== signature(after, BINDING)) ? [before, after ?? before] : [],
  );
  const rules = renamed.length > 0 ? await openRules(tx).execute() : [];
  const reworded = rules.filter(({ subject_id, object_id }) =>
    renamed.some((id) => [subject_id, object_id].includes(id)),
  );
  const rule = [...altered, ...reworded].find(isKeptRule);
  if (!rule) return;
  const id = tx.publicId("fact", rule.id);
  throw new CairnError("kept_rule", {
    kind: "forbidden",
    message: `Nothing was changed: only the owner makes, alters or removes a kept rule, and this would do so with ${id}.`,
    fix: "Leave it out, or ask the owner. To propose a successor, use remember with replaces.",
    details: { id },
  });
}
