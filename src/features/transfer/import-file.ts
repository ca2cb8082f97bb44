import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import { unreadable } from "../../base/errors.ts";
import type { Graph } from "../../graph/graph.ts";
import { requireSent } from "./disk.ts";
import type { Importer, ImportInput, ImportRequest, RecordReader } from "./formats/format.ts";
import type { ReadResult } from "./import-record.ts";
import { type ImportOptions, importRecords } from "./import-records.ts";
import type { ImportSummary } from "./import-summary.ts";
import { explained } from "./streams.ts";

export const HEAD_BYTES = 2 ** 16;

export async function describeFile(path: string): Promise<{ size: number; fingerprint: string }> {
  const found = await stat(path).catch((cause: unknown) => Promise.reject(unreadable(path, cause)));
  if (found.isDirectory()) throw unreadable(path, "it is a folder");
  return { size: found.size, fingerprint: `${found.size} ${found.mtimeMs}` };
}

/** What `open` reads from a file, with a failure put down to that file. */
export function fromFile<T>(path: string, open: () => AsyncIterable<T> | Promise<AsyncIterable<T>>): AsyncGenerator<T> {
  return explained(open, (cause) => unreadable(path, cause));
}

export async function inputAt(path: string): Promise<ImportInput> {
  try {
    requireSent(path);
    const found = await stat(path);
    const chunks: Buffer[] = found.isFile() ? await createReadStream(path, { end: HEAD_BYTES - 1 }).toArray() : [];
    return { path, isFolder: found.isDirectory(), head: await headOf(chunks) };
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

async function headOf(chunks: Buffer[]): Promise<Buffer> {
  const { asUtf8 } = await import("../../base/decode.ts");
  // Only the first part is taken, since the end of a head may be the middle of a letter.
  for await (const head of asUtf8(Readable.from([Buffer.concat(chunks)]))) return head;
  return Buffer.alloc(0);
}

interface FileOptions extends ImportOptions, Partial<ImportRequest> {
  /** What the file is known by between runs. The default is its path. */
  store?: string;
  read: RecordReader;
}

export async function importFile(graph: Graph, path: string, options: FileOptions): Promise<ImportSummary> {
  const { store = path, read } = options;
  const records = (): AsyncIterable<ReadResult> => read(() => createReadStream(path), { ...options, graph });
  return importRecords(
    graph,
    { ...(await describeFile(path)), store, name: path, records: fromFile(path, records) },
    options,
  );
}

/** The importer of a format that is one stream of records. */
export function streamImporter(recognises: Importer["recognises"], read: RecordReader): Importer {
  return {
    recognises,
    read,
    run: ({ path }, request, context) => importFile(context.graph, path, { ...context, ...request, read }),
  };
}
