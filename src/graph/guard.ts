import { CairnError } from "../base/errors.ts";
import { distinct } from "../base/lists.ts";
import { quoted } from "../base/text.ts";
import { earliest, factsTouching, type Period, startOf } from "./facts.ts";
import { rootOf } from "./journal.ts";
import { rejectedError, rejectionsOf, rejectionsOfFacts, statementsOf } from "./rejections.ts";
import { guardRules } from "./rules.ts";
import { type Change, type Fact, PINNED, type Project } from "./schema.ts";
import { Slots, type Value } from "./slots.ts";
import type { View } from "./view.ts";
import type { Delta, Writer } from "./writer.ts";

/**
 * What an agent may not do, whatever operation it came by. It sees each batch of row changes once they are stored, and
 * throws, which rolls the whole write back.
 */
export async function guard(tx: Writer, delta: Delta): Promise<void> {
  const onlyProposes = Object.entries(delta).every(([table, rows]) => table === "proposals" || rows.length === 0);
  if (!(onlyProposes && isGated(tx))) guardPolicy(tx);
  for (const table of tx.tables) await table.guard?.(tx, delta);
  const { has_pins, has_rejections } = tx.project;
  const renamed = delta.entities.flatMap(({ before, after }) =>
    before && before.name !== after?.name ? before.id : [],
  );
  const reworded = has_pins || has_rejections ? await factsTouching(tx, renamed) : [];
  if (has_pins) await guardPins(tx, delta, reworded);
  await guardRules(tx, delta, renamed);
  await guardPinnedValues(
    tx,
    delta.facts.flatMap(({ before, after }) => (before || !after ? [] : after)),
  );
  if (has_rejections) await guardRejections(tx, delta, reworded);
}

/** A fact is also altered when it loses evidence, or one of its ends is renamed. */
async function guardPins(tx: Writer, { facts, evidence }: Delta, reworded: Fact[]): Promise<void> {
  const weakened = await tx.find("facts", "id", distinct(evidence.map(({ before }) => before?.fact_id)));
  const altered = [...facts.flatMap(({ before }) => before ?? []), ...reworded, ...weakened];
  const pinned = altered.find((fact) => fact.standing === PINNED);
  if (!pinned) return;
  const id = tx.publicId("fact", pinned.id);
  throw new CairnError("pinned", {
    kind: "forbidden",
    message: `Nothing was changed: this would alter or remove ${id}, which the owner has pinned.`,
    fix: "Leave it out, or ask the owner to unpin it. To propose a successor, use remember with replaces.",
    details: { id },
  });
}

/** For each claim, the pinned fact that gives its single-valued predicate another value at the same time, if any. */
export async function pinnedRivals(view: View, claims: readonly (Value & Period)[]): Promise<(Fact | undefined)[]> {
  const slots = await Slots.load(view, view.project.has_pins ? claims : [], { since: earliest(claims.map(startOf)) });
  return claims.map((claim) => slots.rivalsOf(claim).find((fact) => fact.standing === PINNED));
}

/** The guard asks this of new facts. Call it directly for an edit that nothing will settle in time afterwards. */
export async function guardPinnedValues(tx: Writer, facts: readonly Fact[]): Promise<void> {
  if (tx.byOwner || !tx.project.has_pins) return;
  const pinned = (await pinnedRivals(tx, facts)).find(Boolean);
  if (!pinned) return;
  const id = tx.publicId("fact", pinned.id);
  throw new CairnError("pinned", {
    kind: "forbidden",
    message: `Nothing was changed: ${quoted(pinned.predicate ?? "")} takes one value at a time, and the owner has pinned another (${id}).`,
    fix: "Leave it out, or ask the owner to unpin that. To propose a successor, use remember.",
    details: { id },
  });
}

async function guardRejections(tx: Writer, { facts, entities }: Delta, reworded: Fact[]): Promise<void> {
  const said = facts.flatMap(({ before, after }) => (after && after.key !== before?.key ? after : []));
  const repeated = await rejectionsOfFacts(tx, reworded);
  const repeating = reworded.filter((_, index) => repeated[index]?.length);
  // A fact that the owner left standing beside a rejection must not make its entity's name final.
  const formerly = await statementsOf(tx, repeating, distinct(entities.map(({ before }) => before)));
  const tolerated = await rejectionsOf(
    tx,
    formerly.map((one) => ({ ...one, subject_id: null, object_id: null })),
  );
  const newly = repeated
    .filter(({ length }) => length > 0)
    .flatMap((rejections, index) => rejections.filter(({ id }) => !tolerated[index]?.some((other) => other.id === id)));
  const [rejection] = [...(await rejectionsOfFacts(tx, said)).flat(), ...newly];
  if (rejection) throw rejectedError(tx, rejection);
}

export function isGated({ byOwner, project }: Pick<Writer, "byOwner" | "project">): boolean {
  return !byOwner && project.policy === "gated";
}

/** Which project's policy holds, and what it is. */
export function policyInWords({ name, policy, visitor }: Project): string {
  return visitor && visitor.ownPolicy !== policy
    ? `this repository's project ${quoted(visitor.repository)} is ${policy}, which holds in ${quoted(name)} too`
    : `project ${quoted(name)} is ${policy}`;
}

/** For work that is no proposal. Call it directly where that changes no versioned row, as queueing a job does not. */
export function guardPolicy({ byOwner, project }: Pick<Writer, "byOwner" | "project">): void {
  const { policy } = project;
  if (byOwner || policy === "open") return;
  const [rule, fix] =
    policy === "gated"
      ? ["an agent may only propose facts", "Propose facts for the owner to keep, or ask the owner to do this."]
      : ["only the owner may write", "Ask the owner to do this, or to run: cairn policy open"];
  throw new CairnError(policy === "gated" ? "policy_gated" : "policy_readonly", {
    kind: "forbidden",
    message: `Nothing was changed: ${policyInWords(project)}, so ${rule}.`,
    fix: `${fix} On the command line, the owner adds --as-owner.`,
  });
}

/** Refuses an agent's undo of the owner's `change`, which may be in the way of another `target`. */
export function guardUndo(tx: Writer, change: Change, target?: Change): void {
  if (tx.byOwner || !change.by_owner) return;
  const id = tx.publicId("change", rootOf(change));
  const builds = target ? `, and builds on ${tx.publicId("change", rootOf(target))}` : "";
  throw new CairnError("owners_change", {
    kind: "forbidden",
    message: `Nothing was undone: ${id} (${change.operation}) is the owner's change${builds}.`,
    fix: "Only the owner can undo it. Name other changes, or ask the owner.",
    details: { change: id },
  });
}
