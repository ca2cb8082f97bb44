import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { Readable } from "node:stream";
import { unreadable } from "../../base/errors.ts";
import type { Graph } from "../../graph/graph.ts";
import type { Importer, ImportRequest, Input, Reader } from "./formats/format.ts";
import type { Reading } from "./import-record.ts";
import { type ImportOptions, importRecords } from "./import-records.ts";
import type { ImportSummary } from "./import-summary.ts";

export const HEAD_BYTES = 2 ** 16;

export async function describeFile(path: string): Promise<{ size: number; fingerprint: string }> {
  const found = await stat(path).catch((cause: unknown) => Promise.reject(unreadable(path, cause)));
  if (found.isDirectory()) throw unreadable(path, "it is a folder");
  return { size: found.size, fingerprint: `${found.size} ${found.mtimeMs}` };
}

export async function inputAt(path: string): Promise<Input> {
  try {
    const found = await stat(path);

    const chunks: Buffer[] = found.isFile() ? await createReadStream(path, { end: HEAD_BYTES - 1 }).toArray() : [];
    return { path, isFolder: found.isDirectory(), head: Buffer.concat(chunks) };
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

export interface FileOptions extends ImportOptions, Partial<ImportRequest> {
  /** What the file is known by between runs. The default is its path. */
  store?: string;
  read: Reader;
}

export async function importFile(graph: Graph, path: string, options: FileOptions): Promise<ImportSummary> {
  const { store = path, read } = options;
  const open = (): Readable => createReadStream(path);
  async function* records(): AsyncGenerator<Reading> {
    try {
      yield* read(open, { ...options, graph });
    } catch (cause) {
      throw unreadable(path, cause);
    }
  }
  return importRecords(graph, { ...(await describeFile(path)), store, name: path, records: records() }, options);
}

/** The importer of a format that is one stream of records. */
export function streamImporter(recognises: Importer["recognises"], read: Reader): Importer {
  return {
    recognises,
    read,
    run: ({ path }, request, context) => importFile(context.graph, path, { ...context, ...request, read }),
  };
}
