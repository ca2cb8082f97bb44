import { chunks, distinct, groupBy } from "../../base/lists.ts";
import type { Writer } from "../../graph/writer.ts";
import { logOf, setProgress } from "./record.ts";
import { loadScheduler } from "./schedule/scheduler.ts";
import { studySettings } from "./settings.ts";
import type { ProgressRow } from "./tables.ts";

export const learnerOf = ({ entity_id, student }: Pick<ProgressRow, "entity_id" | "student">): string =>
  `${entity_id} ${student}`;

/** Gives these rows the schedule that their logs lead to under the project's settings. Returns how many that changed. */
export async function reschedule(tx: Writer, rows: readonly ProgressRow[]): Promise<number> {
  await tx.flush();
  if (rows.length === 0) return 0;
  const { replay } = await loadScheduler(await studySettings(tx));
  let changed = 0;
  for (const batch of chunks(rows, 2000)) {
    const logs = groupBy(await logOf(tx, distinct(batch.map((row) => row.entity_id))), learnerOf);
    for (const row of batch) if (setProgress(tx, row, replay(row, logs.get(learnerOf(row)) ?? [])) !== row) changed++;
    await tx.flush();
  }
  return changed;
}
