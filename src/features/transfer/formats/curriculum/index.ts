import type { Readable } from "node:stream";
import { streamImporter } from "../../import-file.ts";
import type { ReadResult } from "../../import-record.ts";
import { FACTS } from "../csv/import.ts";
import { findHeader } from "../csv/rows.ts";
import type { Importer, ImportInput, RecordReader } from "../format.ts";
import { TELLING } from "./entry.ts";
import { CURRICULUM, headingOf } from "./read-csv.ts";

const JSON_START = /^\s*[[{]/;

function recognises({ path, isFolder, head }: ImportInput): boolean {
  if (isFolder || /\.(?:md|markdown)$/i.test(path)) return false;
  const text = new TextDecoder().decode(head);
  if (JSON_START.test(text)) {
    const telling =
      /"(?:topics|concepts)"\s*:\s*\[|"(?:topic|concept|prerequisites?|prereqs|requires|depends_?on)"\s*:/i;
    return telling.test(text) && !/"(?:entityType|observations|relationType)"\s*:/.test(text);
  }
  const header = findHeader(text, CURRICULUM);
  if (!header) return false;
  const facts = findHeader(text, FACTS);
  // Above the header of facts or below it, this is some other row.
  if (facts && facts.line < header.line) return false;
  if (TELLING.prerequisites.includes(headingOf(header, "prerequisites"))) return true;
  return TELLING.topic.includes(headingOf(header, "topic")) && header.columns.size > (facts?.columns.size ?? 0);
}

/** Holds the whole file, as a cycle may pass through any of its lines. Whatever stops the import comes before any record. */
async function* read(open: () => Readable, options: Parameters<RecordReader>[1]): AsyncGenerator<ReadResult> {
  yield* (await import("./records.ts")).readCurriculum(Buffer.concat(await open().toArray()), options);
}

export const curriculumImporter: Importer = { ...streamImporter(recognises, read), checksFirst: true };
