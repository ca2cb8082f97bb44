import type { Scratch } from "../../db/sqlite/scratch.ts";
import type { Graph } from "../../graph/graph.ts";
import type { View } from "../../graph/view.ts";
import { searchService } from "../../knowledge/search.ts";
import type { OpContext } from "../../ops/define.ts";
import { type ImportBatch, type ImportTotals, type StoreBatch, storeRecords } from "./import-batch.ts";
import { importLines, noTotals, sumTotals } from "./import-lines.ts";
import { underKnownNames } from "./import-names.ts";
import { importPlaceOf, importUndone, isUndone, saveImportPlace } from "./import-place.ts";
import type { Position, ReadResult } from "./import-record.ts";
import { rehearsal } from "./import-rehearsal.ts";
import { type ImportSummary, placeOf } from "./import-summary.ts";
import type { ImportPlace } from "./tables.ts";

interface RecordSource {
  /** What the input is known by between runs, as a rule its path. */
  store: string;
  /** Changes when the input does. An unfinished import resumes only if it is the same. */
  fingerprint: string;
  /** What `bytes` grows to, for progress. */
  size: number;
  /** For messages. */
  name: string;
  records: AsyncIterable<ReadResult>;
  /** In place of `storeRecords`, for a format with records of its own kinds. */
  storeBatch?: StoreBatch;
}

/** An `OpContext` will do. Without `runtime`, passages that say a rejected fact are not looked for. */
export interface ImportOptions extends Pick<OpContext, "notice" | "progress">, Partial<Pick<OpContext, "runtime">> {
  dryRun?: boolean;
  /** For a profile's old store. Its names stay exact, and once imported to the end it is left alone, even if it has changed. */
  once?: boolean;
  /** It is one part of a larger import, and so may hold no record. The parts of a dry run share their `notes`. */
  part?: { notes?: Scratch };
  /** Stops after the batch in hand. The next import of the input goes on from there. */
  signal?: AbortSignal;
}

/**
 * Streams records into one project, in short batches that are one change to undo. Its place is kept in the database, so
 * that a later run resumes after a kill, and two processes given the same input share the work.
 */
export async function importRecords(
  graph: Graph,
  source: RecordSource,
  options: ImportOptions,
): Promise<ImportSummary> {
  const { notice, progress, signal, dryRun, once, runtime, part } = options;
  const { store, fingerprint, size, storeBatch = storeRecords } = source;
  const own = dryRun && !part ? new (await import("../../db/sqlite/scratch.ts")).Scratch() : undefined;
  const notes = part?.notes ?? own;
  const isNew = notes && rehearsal(notes);
  let totals = noTotals();
  let change: string | undefined;
  /** The last line that was stored before this run, and the last record up to it. */
  let start: number | undefined;
  let resumedAfter: Position | undefined;

  /** How far this import has come, or nothing if it starts afresh. */
  async function placeIn(view: View): Promise<ImportPlace | undefined> {
    const begun = start !== undefined && !dryRun;
    const place = await importPlaceOf(view, store);
    if (!place || place.fingerprint === "") return undefined;
    if (place.finished) return begun || once ? place : undefined;
    const undone = await isUndone(view, place.change_id);
    if (undone && begun) throw importUndone();
    if (undone) return undefined;
    return place.fingerprint === fingerprint ? place : { ...place, line: -1 };
  }

  async function commit(
    batch: ImportBatch,
    { bytes, finished }: { bytes: number; finished: boolean },
  ): Promise<ImportTotals> {
    const done = await graph.write(
      async (tx, entry) => {
        const place = await placeIn(tx);
        const earlier = place?.line ?? -1;
        const fresh = place?.finished ? [] : batch.filter(({ line }) => line > earlier);
        const stored = await storeBatch(
          tx,
          once ? fresh : await underKnownNames(tx, fresh),
          runtime?.use(searchService),
          isNew,
        );
        const change_id = place?.change_id ?? ((await tx.finish()) ? tx.changeId : null);
        entry.parent = place?.change_id ?? undefined;
        const line = Math.max(earlier, batch.at(-1)?.line ?? 0);
        if (!place?.finished)
          await saveImportPlace(tx, store, { fingerprint, change_id, line, finished: Number(finished) });
        return { stored, earlier, root: change_id === null ? undefined : tx.publicId("change", change_id) };
      },
      { dryRun },
    );
    start ??= done.earlier;
    resumedAfter = batch.findLast(({ line }) => line <= Number(start)) ?? resumedAfter;
    change = done.root;
    totals = sumTotals(totals, done.stored);
    if (finished) return totals;
    progress({ message: dryRun ? "Checking" : "Importing", done: Math.min(bytes, size), total: size });
    signal?.throwIfAborted();
    return totals;
  }

  const db = dryRun ? undefined : graph.scope.db;
  const summary = await importLines(source.records, source.name, { db, notice, commit, isPart: Boolean(part) }).finally(
    () => own?.close(),
  );
  if (resumedAfter)
    notice(`Lines up to ${placeOf(resumedAfter)} were stored by an earlier run, and are not counted here.`);
  return dryRun ? { dryRun, ...summary } : { change, ...summary };
}
