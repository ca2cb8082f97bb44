import { groupBy } from "../../base/lists.ts";
import { factsTouching } from "../../graph/facts.ts";
import { removeFacts } from "../../graph/removal.ts";
import type { Writer } from "../../graph/writer.ts";
import { linkTypeOf } from "./queries/links.ts";
import { setProgress } from "./record.ts";
import { reschedule } from "./reschedule.ts";
import type { ProgressRow } from "./tables.ts";

/** However two topics come to be merged, each student ends with one log and the schedule that it gives. */
export async function mergeTopics(tx: Writer, from: number, into: number): Promise<void> {
  await tx.flush();
  const rows = await tx.find("topics", "entity_id", [from, into]);
  const [going, staying] = [from, into].map((id) => rows.find((row) => row.entity_id === id));
  if (!going || !staying) return;
  tx.edit("topics", staying, {
    description_id: staying.description_id ?? going.description_id,
    domain: staying.domain ?? going.domain,
  });
  await mendLinks(tx, into);
  for (const row of await tx.find("reviews", "entity_id", [from])) tx.edit("reviews", row, { entity_id: into });

  const misconceptions = await tx.find("misconceptions", "entity_id", [from, into]);
  for (const alike of groupBy(misconceptions, (row) => JSON.stringify([row.student, row.text])).values()) {
    const kept = alike.find((row) => row.entity_id === into);
    if (kept && alike.some((row) => row.resolved_at === null)) tx.edit("misconceptions", kept, { resolved_at: null });
  }

  const students = groupBy(await tx.find("progress", "entity_id", [from, into]), (row) => row.student);
  const joined = [...students.values()].flatMap((both): ProgressRow[] => {
    const [other, kept] = [from, into].map((id) => both.find((row) => row.entity_id === id));
    if (!other || !kept) return [];
    const latest = other.updated_at > kept.updated_at ? other : kept;
    const review_count = kept.review_count + other.review_count;
    return [setProgress(tx, kept, { ...latest, review_count }, latest.updated_at)];
  });
  await reschedule(tx, joined);
}

/** A link between the two would now lead from the topic to itself. */
async function mendLinks(tx: Writer, id: number): Promise<void> {
  const moved = (await factsTouching(tx, [id])).filter((fact) => fact.origin === tx.changeId && linkTypeOf(fact));
  const loops = moved.filter((fact) => fact.subject_id === fact.object_id);
  await removeFacts(tx, loops);
}
