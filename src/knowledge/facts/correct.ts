import { CairnError, invalid } from "../../base/errors.ts";
import { checkSize } from "../../base/limits.ts";
import { distinct } from "../../base/lists.ts";
import { isSecretUnder, masked, REDACTED } from "../../base/secrets.ts";
import { quoted, withoutZeroWidth } from "../../base/text.ts";
import { timeOrNone } from "../../base/time.ts";
import { DEFAULT_TYPE, Names } from "../../graph/entities.ts";
import { type Claim, endingAt, endOf, factKey, overlap, startingAt, startOf } from "../../graph/facts.ts";
import { updateControl } from "../../graph/projects.ts";
import { addRejection, liftRejections, type Said, statementsOf, wordingOf } from "../../graph/rejections.ts";
import { type Content, type Entity, type Fact, KEPT, type Statement, UNREVIEWED } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import type { OpContext } from "../../ops/define.ts";
import { correctGivenName } from "../entities/given-names.ts";
import { callersNames, withOwnName } from "../entities/me.ts";
import { settleLostQuotes } from "../sources/lost-quotes.ts";
import { requireFact } from "./lookup.ts";
import { reopenEndedBy } from "./reopen.ts";
import { checkPeriod, Timelines } from "./timeline.ts";

type Corrected = Partial<Record<"id" | "text" | "relation" | "to" | "toType" | "validFrom" | "validUntil", string>>;

export async function correct(
  tx: Writer,
  { id = "", text, relation, to, toType, validFrom, validUntil }: Corrected,
  path: string,
  notice: OpContext["notice"],
): Promise<void> {
  if (toType !== undefined && to === undefined)
    throw invalid(`Nothing was changed: ${path} has toType without to.`, "Give to, or change a type with retype.");
  const fact = await requireFact(tx, id);
  const relating = relation !== undefined || to !== undefined;
  const object =
    to === undefined
      ? undefined
      : await otherEnd(tx, { relation: relation ?? fact.predicate ?? "", to, toType }, path, notice);
  const said = {
    text: text ?? (relating ? null : fact.text),
    predicate: relation ?? (text === undefined ? fact.predicate : null),
    object_id: object?.id ?? (text === undefined ? fact.object_id : null),
  };
  if (said.text === null ? said.predicate === null || said.object_id === null : relating) {
    throw invalid(
      `Nothing was changed: ${path} would leave ${id} neither a statement nor a relation.`,
      "Give text, or both relation and to.",
    );
  }
  const start = validFrom === undefined ? {} : startingAt(timeOrNone(validFrom, `${path}.validFrom`));
  const end = validUntil === undefined ? {} : endingAt(timeOrNone(validUntil, `${path}.validUntil`));
  const patch = { ...said, ...start, ...end, key: factKey({ ...fact, ...said }) };
  const draft = { ...fact, ...patch };
  checkPeriod(draft, id);
  const twin = (await tx.find("facts", "key", [draft.key])).find(
    (other) => other.id !== fact.id && overlap(other, draft),
  );
  if (twin) throw repeatsFact(id, tx.publicId("fact", twin.id));

  const corrected = restate(tx, fact, patch);
  if (corrected === fact) return;
  await settleCorrections(tx, [[fact, corrected]]);
  await correctGivenName(tx, fact, corrected);
  if (corrected.key !== fact.key) await reopenEndedBy(tx, [fact]);
  await resettle(tx, fact, corrected);
}

/** A name that is no entity yet becomes one for the owner. An agent shows that it means a new one by giving its type. */
async function otherEnd(
  tx: Writer,
  { relation, ...given }: { relation: string; to: string; toType?: string },
  path: string,
  notice: OpContext["notice"],
): Promise<Entity> {
  const names = await callersNames(tx, [given.to]);
  if (names.resolve(given.to) || (!tx.byOwner && given.toType === undefined)) return names.require(given.to);
  const [{ to, toType } = given] = await withOwnName(tx, [{ about: "", ...given }]);
  checkSize("name", to, `${path}.to`);
  const name = isSecretUnder(relation, to) ? REDACTED : masked(withoutZeroWidth(to));
  const known = await Names.load(tx, [name]);
  const entity = known.resolve(name);
  if (!entity && toType === undefined) notice(`There was no entity ${quoted(name)}, so one was made.`);
  return entity ?? known.create(tx, name, { type: toType ?? DEFAULT_TYPE });
}

function repeatsFact(id: string, twin: string): CairnError {
  return new CairnError("fact_exists", {
    kind: "conflict",
    message: `Nothing was changed: corrected, ${id} would repeat ${twin}.`,
    fix: `Forget ${id} instead.`,
  });
}

/** A value that was ended by the wrong start lasts until the right one. */
async function resettle(tx: Writer, wrong: Fact, right: Fact): Promise<void> {
  const lines = await Timelines.load(tx, [right]);
  const isUndated = right.valid_from === null && wrong.valid_from !== null;
  if (isUndated && lines.beside(right).some((other) => startOf(other) < startOf(wrong))) {
    throw new CairnError("start_needed", {
      kind: "conflict",
      message: `Nothing was changed: ${tx.publicId("fact", right.id)} follows an earlier value, so it needs a start.`,
      fix: "Give the right start, or forget the earlier value first.",
    });
  }
  if (lines.isSingle(right) && wrong.predicate === right.predicate && startOf(right) > startOf(wrong)) {
    const before = lines.beside(right).filter((other) => endOf(other) === startOf(wrong));
    for (const other of before)
      lines.settle(lines.edit(other, { valid_until: right.valid_from, valid_until_ms: right.valid_from_ms }));
  }
  lines.settle(right);
}

function saysOtherwise(was: Claim, is: Claim): boolean {
  return was.subject_id !== is.subject_id || was.object_id !== is.object_id || wordingOf(was) !== wordingOf(is);
}

/**
 * Any edit of a fact but an end. The fact is now its editor's word, and an agent's is unreviewed. Follow it with
 * `settleCorrections`, or with `dropOutdatedQuotes` if the old words were not wrong.
 */
export function restate(tx: Writer, fact: Fact, patch: Partial<Content<"facts">>): Fact {
  const edited = tx.edit("facts", fact, patch);
  if (edited === fact) return fact;
  return asEditors(tx, saysOtherwise(fact, edited) ? tx.edit("facts", edited, { unverified_quote: 0 }) : edited);
}

export function asEditors(tx: Writer, fact: Fact): Fact {
  const standing = tx.byOwner ? Math.max(fact.standing, KEPT) : UNREVIEWED;
  return tx.edit("facts", fact, { learned_in: tx.changeId, standing });
}

export type Correction = [was: Fact, is: Fact];

/** A quote was given for what the fact said then, so it is no evidence for anything else. Nor is a repeat. */
export async function dropOutdatedQuotes(tx: Writer, corrections: readonly Correction[]): Promise<void> {
  const ids = corrections.filter(([was, is]) => saysOtherwise(was, is)).map(([{ id }]) => id);
  tx.remove("evidence", await tx.find("evidence", "fact_id", ids));
  await settleLostQuotes(tx, ids);
  tx.remove("restatements", await tx.find("restatements", "fact_id", ids));
}

/** Drops outdated quotes. If the owner made the corrections, it also rejects the old words and allows the new. */
export async function settleCorrections(tx: Writer, corrections: readonly Correction[]): Promise<void> {
  if (corrections.length === 0) return;
  await dropOutdatedQuotes(tx, corrections);
  await tx.flush();
  if (!tx.byOwner) return;
  const wrong = corrections.filter(([was, is]) => saysOtherwise(was, is)).map(([was]) => was);
  // What still stands as another fact, such as an earlier stay in the same town, was not wrong in itself.
  const standing = new Set(
    (await tx.find("facts", "key", distinct(wrong.map(({ key }) => key)))).map(({ key }) => key),
  );
  const gone = wrong.filter(({ key }) => !standing.has(key));
  const said = await statementsOf(tx, gone);
  for (const [index, { id, source }] of gone.entries())
    await rejectOldWording(tx, { ...(said[index] as Said), source }, id);
  await tx.flush();
  await liftRejections(
    tx,
    corrections.map(([, is]) => is),
  );
}

/** Refuses from now on what fact `id` said before the owner corrected it. */
export async function rejectOldWording(tx: Writer, old: Statement, id: number): Promise<void> {
  if (!tx.project.has_rejections) await updateControl(tx, { has_rejections: 1 });
  addRejection(tx, old, { quote: "", reason: `It was corrected to what ${tx.publicId("fact", id)} says.` });
}
