// An extractor says that a fact is over. These rules decide whether it ends, waits for the owner, or stays.
import { distinct } from "../../../base/lists.ts";
import { type Moment, moment, tryParseTime } from "../../../base/time.ts";
import { withTags } from "../../../graph/entities.ts";
import { endingAt, endOf, startOf } from "../../../graph/facts.ts";
import { isGated } from "../../../graph/guard.ts";
import { changesById } from "../../../graph/journal.ts";
import { statementsOf } from "../../../graph/rejections.ts";
import { restatementsOf } from "../../../graph/restatements.ts";
import { type Fact, type Passage, PINNED, type Span, UNREVIEWED } from "../../../graph/schema.ts";
import type { Writer } from "../../../graph/writer.ts";
import { beginning } from "../../../knowledge/facts/timeline.ts";
import { propose } from "../../../knowledge/review/proposals.ts";
import { addEvidence } from "../../../knowledge/sources/quotes.ts";
import { DONE, isTask } from "../../../knowledge/tasks.ts";
import { propertiesOf } from "../dedupe/properties.ts";
import type { Run } from "../run.ts";
import type { CheckedEnding } from "./checked.ts";
import { storedAt } from "./stored-at.ts";

/** Ends the fact or proposes to, and says which. It gives nothing if these words cannot end it. */
export async function endFact(
  tx: Writer,
  run: Run,
  fact: Fact,
  { spans, until, written, relayed }: Omit<CheckedEnding, "type" | "id">,
): Promise<"ended" | "known" | "pending" | undefined> {
  const stored = await storedAt(tx, await passagesAt(tx, spans));
  const said = written ?? moment(Math.min(stored, tryParseTime(run.sourceDate ?? "") ?? stored));
  if (relayed || lastInstantOf(said) < (await lastStated(tx, fact))) return undefined;
  // A plan that is called off before it begins is left holding at no time.
  const at = [until, said].find((when) => when && when.ms > startOf(fact)) ?? beginning(fact) ?? said;
  if (endOf(fact) <= at.ms) return "known";

  if (isGated(tx) || fact.standing !== UNREVIEWED || fact.rule) {
    const cause = fact.standing === PINNED ? "pinned" : isGated(tx) ? "gated" : "kept";
    const [from, replaces] = [beginning(fact), tx.publicId("fact", fact.id)];
    const item = { from, until: at, replaces, spans, details: { source: run.source } };
    const held = (await statementsOf(tx, [fact])).map((said) => ({ said, item, cause, cause_id: fact.id }) as const);
    await propose(tx, held);
    await tx.flush();
    return "pending";
  }
  await addEvidence(tx, [{ fact: tx.edit("facts", fact, endingAt(at)), spans }]);
  await tx.flush();
  if (at.ms <= tx.now) await closeTask(tx, fact);
  return "ended";
}

/** A text that is dated by its day may have been written at any time of it. */
const lastInstantOf = ({ text, ms }: Moment): number => (text.includes(":") ? ms : ms + 24 * 3600e3 - 1);

const passagesAt = (tx: Writer, spans: readonly Span[]): Promise<Passage[]> =>
  tx.find("passages", "id", distinct(spans.map((span) => span.passage_id)));

/** The date of the newest text that says it, or when it was last stated. An extracted fact is as old as its text. */
async function lastStated(tx: Writer, fact: Fact): Promise<number> {
  const passages = await passagesAt(tx, await tx.find("evidence", "fact_id", [fact.id]));
  const dates = distinct([
    tryParseTime(String(propertiesOf(fact).sourceDate ?? "")),
    ...passages.map(({ date_ms }) => date_ms),
  ]);
  if (dates.length === 0 && passages.length > 0 && propertiesOf(fact).tripleType)
    dates.push(await storedAt(tx, passages));
  const repeats = (await restatementsOf(tx, [fact])).get(fact.id) ?? [];
  const undated = [...(dates.length > 0 ? [] : [fact]), ...repeats.filter(({ source }) => source === null)];
  const changes = await changesById(
    tx,
    distinct(undated.map((row) => row.learned_in).filter((id) => id !== tx.changeId)),
  );
  return Math.max(...dates, ...changes.map(({ at }) => at));
}

/** A due date keeps a task open even when none of its facts holds, so the last to end marks it done. */
async function closeTask(tx: Writer, { subject_id }: Fact): Promise<void> {
  const [task] = (await tx.find("entities", "id", [subject_id])).filter(isTask);
  if (!task || (await tx.find("facts", "subject_id", [task.id])).some((fact) => endOf(fact) > tx.now)) return;
  tx.edit("entities", task, { tags: withTags(task, [DONE]) });
  await tx.flush();
}
