import type { Readable } from "node:stream";
import { z } from "zod";
import { CairnError } from "../../../base/errors.ts";
import type { Graph } from "../../../graph/graph.ts";
import type { OpContext } from "../../../ops/define.ts";
import type { ReadResult } from "../import-record.ts";
import type { ImportSummary } from "../import-summary.ts";

/** What an import was given, for telling its format. */
export interface ImportInput {
  /** Empty for content that was sent as text. */
  path: string;
  isFolder: boolean;
  /** The file's first 64 KB, with UTF-16 and Windows-1252 turned into UTF-8. Empty for a folder. */
  head: Buffer;
}

export const dateOrderField = z
  .enum(["dmy", "mdy"])
  .optional()
  .describe("Whether 01/02/2024 in a CSV file has the day first or the month");
export type DateOrder = z.output<typeof dateOrderField>;

export interface ImportRequest {
  /** Report what would happen, and write nothing. */
  dryRun: boolean;
  dateOrder?: DateOrder;
  /** Take missing notes as deleted, however many they are. */
  allowDeletions?: boolean;
  /** Files of a folder, by their paths in it, that another importer reads. */
  leaveOut?(path: string): boolean;
  /** Take in the memories of mem0 that name no user. */
  withoutUser?: boolean;
  /** Where the env files of a Neo4j store are. */
  envDir?: string;
}

/** Turns bytes into records. Each call of `open` gives the content from its start. */
export type RecordReader = (
  open: () => Readable,
  options: Pick<ImportRequest, "dateOrder"> &
    Pick<OpContext, "notice"> & {
      graph: Pick<Graph, "read">;
      /** What is reported will be kept with a job, so it must quote no content. */
      discreet?: boolean;
    },
) => AsyncIterable<ReadResult>;

export interface Importer {
  recognises(input: ImportInput): boolean | Promise<boolean>;
  /** Whether a file that was only found in a folder is surely of this format. Without this, none is taken to be. */
  claims?(input: ImportInput): boolean | Promise<boolean>;
  run(input: ImportInput, request: ImportRequest, context: OpContext): Promise<ImportSummary>;
  /** A format that has this can also be sent as text, or imported in the background. See `streamImporter`. */
  read?: RecordReader;
  /** For a format that fills several projects, as no job can: imports what was sent as text, at once. */
  runText?(text: string, request: ImportRequest, context: OpContext): Promise<ImportSummary>;
  /** `read` finds every fault before its first record, so a caller can be told of them before a job is queued. */
  checksFirst?: boolean;
}

export interface Exported {
  entities: number;
  relations: number;
  /** Of a format whose reader knows only notes. */
  notes?: number;
}

/** Whose topics an export of those that are due holds, and on which day. */
export interface ExportRequest {
  student?: string;
  date?: string;
}

/** Writes one stream through `context.output`, or the files of a folder. */
export type Exporter =
  | { mediaType: string; extension: string; toStream(context: OpContext, request: ExportRequest): Promise<Exported> }
  | { toFolder(path: string, context: OpContext): Promise<Exported> };

export interface ImportFormat {
  /** What `--format` takes. */
  name: string;
  /** It is called to recognise an input too, so heavy parts belong behind the importer's `run`. */
  load(): Promise<Importer>;
  /** It takes any text, so it is asked after all others. */
  lastResort?: boolean;
  /** For a store in a database server, which is named by a URL. */
  database?: { of: string; isAddress(location: string): boolean; hasEnvFiles?: boolean };
}

export interface ExportFormat {
  name: string;
  load(): Promise<Exporter>;
}

export interface Formats {
  imports: readonly ImportFormat[];
  exports: readonly ExportFormat[];
}

/** For a name that has been checked against the same list. */
export function formatNamed<Format extends { name: string }>(formats: readonly Format[], name: string): Format {
  return formats.find((format) => format.name === name) as Format;
}

export function unsupportedFormat(why: string, fix: string): CairnError {
  return new CairnError("unsupported_format", { kind: "invalid", message: `Nothing was imported: ${why}.`, fix });
}
