import { basename } from "node:path";
import type { CairnError } from "../../base/errors.ts";
import { sum } from "../../base/lists.ts";
import { exposedNotice, maskedData, redactedNotice } from "../../base/secrets.ts";
import { count, some } from "../../base/text.ts";
import type { Database } from "../../db/database.ts";
import { letOthersWrite } from "../../db/pacing.ts";
import { unsupportedFormat } from "./formats/format.ts";
import type { ImportBatch, ImportTotals } from "./import-batch.ts";
import { faultIn, type ReadResult, rowsIn, storable } from "./import-record.ts";
import { type ImportSummary, noAmounts, placeOf, type Skipped, skippedAt, sumAmounts } from "./import-summary.ts";

/** Rows and bytes to a batch: small enough that other writers never wait long. */
export const BATCH_ROWS = 2500;
export const BATCH_BYTES = 2 ** 20;
/**
 * A batch rewrites an index entry for each word that it has, so a few large ones cost far less than many small ones. Each
 * has room for a share more rows than the last, so a short import keeps short ones. The bytes stay limited.
 */
const GROWTH = { share: 1 / 4, mostRows: 10_000 };
export const MOST_REPORTED = 1000;

/** Where an import's batches go. */
interface Destination {
  /** Tidied after a large import, if given. */
  db?: Database;
  /** `bytes` is how much has been read. Returns the totals so far. A batch never ends in the middle of a line. */
  commit(batch: ImportBatch, place: { bytes: number; finished: boolean }): Promise<ImportTotals>;
  notice(text: string): void;
  /** Other input goes there too, so it is no fault if this holds no record. */
  isPart?: boolean;
}

/** Cuts a stream of records into short batches, and sums up what became of them. */
export async function importLines(
  lines: AsyncIterable<ReadResult>,
  name: string,
  to: Destination,
): Promise<ImportSummary> {
  const skipped: Skipped[] = [];
  const cleaned = new Set<string>();
  let batch: ImportBatch = [];
  let [records, problems, rows, stored, last, bytes, exposed] = [0, 0, 0, 0, 0, 0, 0];
  let room = BATCH_ROWS;

  for await (const read of lines) {
    if (read.line !== last && (rows >= room || bytes - stored >= BATCH_BYTES) && batch.length > 0) {
      await to.commit(batch, { bytes, finished: false });
      room = Math.min(room + rows * GROWTH.share, GROWTH.mostRows);
      [batch, rows, stored] = [[], 0, bytes];
      await letOthersWrite();
    }
    [last, bytes] = [read.line, read.bytes];
    const problem = "record" in read ? faultIn(read.record) : read.problem;
    if (problem !== undefined && problems++ < MOST_REPORTED) skipped.push(skippedAt(read, problem));
    if (problem !== undefined || !("record" in read)) continue;
    const record = storable(read.record);
    if (record !== read.record && cleaned.size < MOST_REPORTED) cleaned.add(placeOf(read));
    batch.push(record === read.record ? read : { ...read, record });
    records++;
    if (record.kind !== "source" && maskedData(record) !== record) exposed++;
    rows += rowsIn(record);
  }
  if (records === 0 && skipped[0] && !to.isPart) throw noRecords(name, skipped[0]);
  const { added, known, edited, removed, rejected, secrets, reviews } = await to.commit(batch, {
    bytes,
    finished: true,
  });
  if (sum(Object.values(added)) > BATCH_ROWS) await to.db?.optimize();

  if (records === 0 && !to.isPart) to.notice("The file holds no records.");
  if (problems > skipped.length)
    to.notice(`${count(problems, "record")} were skipped; the first ${MOST_REPORTED} are listed.`);
  if (cleaned.size > 0)
    to.notice(`NUL characters and halves of surrogate pairs were replaced with U+FFFD on line ${some([...cleaned])}.`);
  if (secrets > 0) to.notice(redactedNotice(secrets));
  if (exposed > 0) to.notice(exposedNotice(count(exposed, "record")));
  if (rejected.length > MOST_REPORTED)
    to.notice(`More facts that the owner had ruled out were skipped than the ${MOST_REPORTED} listed.`);
  const inOrder = (a: Skipped, b: Skipped): number => (a.file ?? "").localeCompare(b.file ?? "") || a.line - b.line;
  return {
    added,
    known,
    ...(reviews && { reviews }),
    ...(edited && { edited, removed }),
    skipped: [...skipped, ...rejected.slice(0, MOST_REPORTED)].sort(inOrder),
  };
}

export function noTotals(): ImportTotals {
  return { added: noAmounts(), known: noAmounts(), rejected: [], secrets: 0 };
}

export function sumTotals(earlier: ImportTotals, later: ImportTotals): ImportTotals {
  const { added = 0, known = 0 } = earlier.reviews ?? {};
  return {
    ...(later.reviews && { reviews: { added: added + later.reviews.added, known: known + later.reviews.known } }),
    added: sumAmounts(earlier.added, later.added),
    known: sumAmounts(earlier.known, later.known),
    ...((earlier.edited ?? later.edited) && {
      edited: sumAmounts(earlier.edited ?? noAmounts(), later.edited ?? noAmounts()),
      removed: sumAmounts(earlier.removed ?? noAmounts(), later.removed ?? noAmounts()),
    }),
    rejected: [...earlier.rejected, ...later.rejected].slice(0, MOST_REPORTED + 1),
    secrets: earlier.secrets + later.secrets,
  };
}

function noRecords(name: string, first: Skipped): CairnError {
  if (first.file === basename(name))
    return unsupportedFormat(`${name} cannot be read: ${first.reason}`, "Mend the file, and import it again.");
  return unsupportedFormat(
    `${name} holds no memory records. Line ${placeOf(first)}: ${first.reason}`,
    "`cairn import --help` lists the formats; name one with --format. To store other text, use `cairn ingest`.",
  );
}
