import { Readable } from "node:stream";
import { streamImporter } from "../../import-file.ts";
import type { ReadResult } from "../../import-record.ts";
import { FACTS } from "../csv/import.ts";
import { findHeader, headerOfTable, headingOf, headText, inUtf8 } from "../csv/rows.ts";
import type { Importer, ImportInput, RecordReader } from "../format.ts";
import { TELLING } from "./entry.ts";
import { CURRICULUM } from "./read-csv.ts";

const JSON_START = /^\s*[[{]/;

async function recognises(input: ImportInput): Promise<boolean> {
  const { path, isFolder } = input;
  if (isFolder || /\.(?:md|markdown)$/i.test(path)) return false;
  const text = headText(input);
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

/** Packages have dependencies and repositories have topics, so this asks for words of teaching. */
async function claims(input: ImportInput): Promise<boolean> {
  if (!(await recognises(input))) return false;
  const header = await headerOfTable(input, CURRICULUM);
  if (!header) {
    const text = headText(input);
    return JSON_START.test(text) && /"(?:topic|concept)s?"\s*:/i.test(text) && /"prereq\w*"\s*:/i.test(text);
  }
  const [topic, needs] = [headingOf(header, "topic"), headingOf(header, "prerequisites")];
  const isTaught = TELLING.prerequisites.includes(needs) || header.columns.has("difficulty");
  return needs.startsWith("prereq") || (TELLING.topic.includes(topic) && isTaught);
}

/** Holds the whole file, as a cycle may pass through any of its lines. Whatever stops the import comes before any record. */
async function* read(open: () => Readable, options: Parameters<RecordReader>[1]): AsyncGenerator<ReadResult> {
  yield* (await import("./records.ts")).readCurriculum(
    Buffer.concat(await Readable.from(inUtf8(open())).toArray()),
    options,
  );
}

export const curriculumImporter: Importer = { ...streamImporter(recognises, read), claims, checksFirst: true };
