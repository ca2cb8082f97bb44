import type { Graph } from "../../graph/graph.ts";
import type { View } from "../../graph/view.ts";
import { searchService } from "../../knowledge/search.ts";
import type { OpContext } from "../../ops/define.ts";
import { type Batch, type NewnessTest, type StoreBatch, type Stored, storeRecords } from "./import-batch.ts";
import { importLines, nothingStored, sumStored } from "./import-lines.ts";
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
  /** Leave an input that was imported to the end alone, even if it has changed. */
  once?: boolean;
  /** Stops after the batch in hand. The next import of the input goes on from there. */
  signal?: AbortSignal;
}

/** Streams records into one project, in short batches that are one change to undo, and that a later run resumes after a kill. */
export async function importRecords(
  graph: Graph,
  source: RecordSource,
  options: ImportOptions,
): Promise<ImportSummary> {
  const { notice, progress, signal, dryRun } = options;
  const notes = dryRun ? new (await import("../../db/sqlite/scratch.ts")).Scratch() : undefined;
  const run = new ImportRun(graph, source, options, notes && rehearsal(notes));
  const summary = await importLines(source.records, source.name, {
    db: dryRun ? undefined : graph.scope.db,
    notice,
    async commit(batch, { bytes, finished }) {
      const totals = await run.commit(batch, { finished });
      if (finished) return totals;
      progress({ message: dryRun ? "Checking" : "Importing", done: Math.min(bytes, source.size), total: source.size });
      signal?.throwIfAborted();
      return totals;
    },
  }).finally(() => notes?.close());
  if (run.resumedAfter)
    notice(`Lines up to ${placeOf(run.resumedAfter)} were stored by an earlier run, and are not counted here.`);
  return dryRun ? { dryRun, ...summary } : { change: run.change, ...summary };
}

/** One pass over an input. Its place is kept in the database, so that two processes given the same input share the work. */
class ImportRun {
  change: string | undefined;
  resumedAfter: Position | undefined;
  readonly #graph: Graph;
  readonly #source: RecordSource;
  readonly #options: ImportOptions;
  readonly #novelty: NewnessTest | undefined;
  #totals = nothingStored();
  /** The last line that was stored before this run. */
  #start: number | undefined;

  constructor(graph: Graph, source: RecordSource, options: ImportOptions, novelty: NewnessTest | undefined) {
    this.#graph = graph;
    this.#source = source;
    this.#options = options;
    this.#novelty = novelty;
  }

  async commit(batch: Batch, { finished }: { finished: boolean }): Promise<Stored> {
    const { dryRun, runtime } = this.#options;
    const done = await this.#graph.write(
      async (tx, entry) => {
        const place = await this.#placeIn(tx);
        const fresh = place?.finished ? [] : batch.filter(({ line }) => line > (place?.line ?? -1));
        const stored = await (this.#source.storeBatch ?? storeRecords)(
          tx,
          fresh,
          runtime?.use(searchService),
          this.#novelty,
        );
        const changeId = place?.change_id ?? ((await tx.finish()) ? tx.changeId : null);
        entry.parent = place?.change_id ?? undefined;
        const { store, fingerprint } = this.#source;
        const line = Math.max(place?.line ?? 0, batch.at(-1)?.line ?? 0);
        if (!place?.finished) await saveImportPlace(tx, store, { fingerprint, change_id: changeId, line, finished });
        return {
          stored,
          earlier: place?.line ?? -1,
          root: changeId === null ? undefined : tx.publicId("change", changeId),
        };
      },
      { dryRun },
    );
    const start = this.#start ?? done.earlier;
    this.#start = start;
    this.resumedAfter = batch.findLast(({ line }) => line <= start) ?? this.resumedAfter;
    this.change = done.root;
    this.#totals = sumStored(this.#totals, done.stored);
    return this.#totals;
  }

  /** How far this import has come, or nothing if it starts afresh. */
  async #placeIn(view: View): Promise<ImportPlace | undefined> {
    const begun = this.#start !== undefined && !this.#options.dryRun;
    const place = await importPlaceOf(view, this.#source.store);
    if (!place || place.fingerprint === "") return undefined;
    if (place.finished) return begun || this.#options.once ? place : undefined;
    const undone = await isUndone(view, place.change_id);
    if (undone && begun) throw importUndone();
    if (undone) return undefined;
    return place.fingerprint === this.#source.fingerprint ? place : { ...place, line: -1 };
  }
}
