import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { CHUNK_BYTES } from "../../jobs/content.ts";
import { searchService } from "../../knowledge/search.ts";
import type { OpContext } from "../../ops/define.ts";
import { defineJob, enqueue, type JobContext, type JobHandler } from "../../ops/jobs.ts";
import { type DateOrder, dateOrderField, formatNamed, type ImportFormat, type RecordReader } from "./formats/format.ts";
import { type ImportTotals, storeRecords } from "./import-batch.ts";
import { describeFile, fromFile } from "./import-file.ts";
import { importLines, noTotals, sumTotals } from "./import-lines.ts";
import { underKnownNames } from "./import-names.ts";
import { placeOf } from "./import-summary.ts";

const MOST_FORETOLD = 50;

/** The last line that is stored, and the totals up to it. */
type ImportCheckpoint = ImportTotals & { line: number };

const importJob = { kind: "import", input: z.object({ size: z.int(), format: z.string(), dateOrder: dateOrderField }) };

interface Request {
  format: ImportFormat;
  dateOrder?: DateOrder;
}

export const importHandler = (formats: readonly ImportFormat[]): JobHandler =>
  defineJob({
    ...importJob,

    /** Every attempt reads from the first line, so that it reports all the skipped ones, and stores only what is left. */
    async run({ size, format, dateOrder }, job: JobContext<ImportCheckpoint>) {
      let place = job.checkpoint ?? { line: -1, ...noTotals() };
      const notices: string[] = [];
      const notice = (text: string): void => void notices.push(text);
      const opened: Readable[] = [];
      const open = (): Readable => {
        // A read ahead can fail after the reader has gone. Unheard, that would end the process.
        const content = Readable.from(job.content(), { objectMode: false }).on("error", () => {});
        opened.push(content);
        return content;
      };
      const read = await readerOf(formatNamed(formats, format));
      const summary = await importLines(read(open, { dateOrder, notice, graph: job, discreet: true }), "the content", {
        db: job.runtime.db,
        notice,
        async commit(batch, { bytes, finished }) {
          job.signal.throwIfAborted();
          const records = batch.filter(({ line }) => line > place.line);
          if (records.length === 0 && !finished) return place;
          const progress = { message: "Importing", done: finished ? size : Math.min(bytes, size), total: size };
          place = await job.step(progress, async (tx) => ({
            line: Math.max(place.line, batch.at(-1)?.line ?? 0),
            ...sumTotals(
              place,
              await storeRecords(tx, await underKnownNames(tx, records), job.runtime.use(searchService)),
            ),
          }));
          return place;
        },
      }).finally(() => {
        for (const content of opened) content.destroy();
      });
      return { ...summary, notices: notices.length > 0 ? notices : undefined };
    },
  });

export async function readerOf(format: ImportFormat): Promise<RecordReader> {
  const { read, runText } = await format.load();
  if (read) return read;
  throw invalid(
    `Nothing was imported: the ${format.name} format cannot be ${runText ? "" : "sent as text or "}imported in the background.`,
    "Run `cairn import` on the file, without --background.",
  );
}

/** A job's report cannot quote content, so what can be known beforehand is said to the caller in full. */
async function checkAhead(context: OpContext, open: () => Readable, { format, dateOrder }: Request): Promise<void> {
  const read = await readerOf(format);
  if (!(await format.load()).checksFirst) return;
  let problems = 0;
  for await (const reading of read(open, { ...context, dateOrder })) {
    if (!("problem" in reading) || problems++ === MOST_FORETOLD) return;
    context.notice(`Will skip line ${placeOf(reading)}: ${reading.problem}.`);
  }
}

export async function queueText(context: OpContext, content: Buffer, request: Request): Promise<string> {
  await checkAhead(context, () => Readable.from([content]), request);
  return enqueue(context, importJob, { size: content.length, ...request, format: request.format.name }, content);
}

export async function queueFile(context: OpContext, path: string, request: Request): Promise<string> {
  await readerOf(request.format);
  const { size } = await describeFile(path);
  await checkAhead(context, () => createReadStream(path), request);
  async function* chunks(): AsyncGenerator<Buffer> {
    const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
    for await (const chunk of file) {
      yield chunk;
      context.progress({ message: "Queueing", done: file.bytesRead, total: size });
    }
  }
  return enqueue(context, importJob, { size, ...request, format: request.format.name }, fromFile(path, chunks));
}
