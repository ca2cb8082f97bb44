import { CairnError, invalid } from "../../base/errors.ts";
import { parseTime } from "../../base/time.ts";
import { Names } from "../../graph/entities.ts";
import { endOf, factKey, overlap, startingAt, startOf } from "../../graph/facts.ts";
import { liftRejections } from "../../graph/rejections.ts";
import { type Fact, KEPT, UNREVIEWED } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { requireFact } from "./lookup.ts";
import { checkPeriod, Timelines } from "./timeline.ts";

export async function correct(
  tx: Writer,
  {
    id = "",
    text,
    relation,
    to,
    validFrom,
  }: { id?: string; text?: string; relation?: string; to?: string; validFrom?: string },
  path: string,
): Promise<void> {
  const fact = await requireFact(tx, id);
  const relating = relation !== undefined || to !== undefined;
  const object = to === undefined ? undefined : (await Names.load(tx, [to])).require(to);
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
  const start = validFrom === undefined ? {} : startingAt(parseTime(validFrom, `${path}.validFrom`));
  const patch = { ...said, ...start, key: factKey({ ...fact, ...said }) };
  const draft = { ...fact, ...patch };
  checkPeriod(draft, id);
  const twin = (await tx.find("facts", "key", [draft.key])).find(
    (other) => other.id !== fact.id && overlap(other, draft),
  );
  if (twin) throw repeatsFact(id, tx.publicId("fact", twin.id));

  const edited = tx.edit("facts", fact, patch);
  if (edited === fact) return;
  const corrected = tx.edit("facts", edited, restatedBy(tx, fact));
  await tx.flush();
  if (tx.byOwner) await liftRejections(tx, [corrected]);
  await resettle(tx, fact, corrected);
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
  if (lines.isSingle(right) && wrong.predicate === right.predicate && startOf(right) > startOf(wrong)) {
    const before = lines.beside(right).filter((other) => endOf(other) === startOf(wrong));
    for (const other of before)
      lines.settle(lines.edit(other, { valid_until: right.valid_from, valid_until_ms: right.valid_from_ms }));
  }
  lines.settle(right);
}

/** What any edit but an end sets: the fact is now its editor's word, and an agent's is unreviewed. */
export function restatedBy(tx: Writer, fact: Fact): Pick<Fact, "learned_in" | "standing"> {
  return { learned_in: tx.changeId, standing: tx.byOwner ? Math.max(fact.standing, KEPT) : UNREVIEWED };
}
