import { invalid } from "../../../base/errors.ts";
import { kindOf } from "../documents/kinds.ts";
import { formatNamed, type ImportFormat, type ImportInput, unsupportedFormat } from "./format.ts";

const SIGNATURES: [start: string, kind: string, fix: string][] = [
  ["1f8b", "compressed with gzip", "Unpack it with gunzip, and import the result."],
  ["504b0304", "a zip archive or a workbook", "Unpack an archive and import what it holds, or save a sheet as CSV."],
  ["3c3f786d6c", "XML", "Only the GraphML that Cairn exported is read. Save another program's graph as CSV."],
];
const LIST_FORMATS = "`cairn import --help` lists the formats. To store other text, use `cairn ingest`.";

function binaryKind(head: Buffer): [kind: string, fix: string] | undefined {
  const [, kind, fix] = SIGNATURES.find(([start]) => head.toString("hex", 0, 8).startsWith(start)) ?? [];
  if (kind && fix) return [kind, fix];
  // A crash can leave NULs in a file that is otherwise JSON.
  return head.includes(0) && !head.includes('{"') ? ["a binary file", LIST_FORMATS] : undefined;
}

export const isText = ({ isFolder, head }: ImportInput): boolean => !isFolder && !binaryKind(head);

/** With `streamed`, only formats that can be read without a file are asked. */
export async function detectFormat(
  formats: readonly ImportFormat[],
  input: ImportInput,
  { streamed = false } = {},
): Promise<ImportFormat> {
  // Its name says what a document is. A Word file is also a zip archive, and a web page may begin like a table.
  if (!input.isFolder && kindOf(input.path)) return formatNamed(formats, "markdown");
  for (const format of formats) {
    const importer = await format.load();
    // Cairn's own is asked regardless, so that it is refused by name and not misread as the last resort.
    if (
      (importer.read || importer.runText || !streamed || format.name === "cairn") &&
      (await importer.recognises(input))
    )
      return format;
  }
  const [kind, fix] = binaryKind(input.head) ?? ["a folder with nothing that Cairn reads", LIST_FORMATS];
  throw unsupportedFormat(`${input.path || "the text"} is ${kind}`, fix);
}

/** Which of the `candidates` a database server holds. If none, the first one's importer says so. */
export async function detectDatabase(
  candidates: readonly ImportFormat[],
  input: ImportInput,
  given?: string,
): Promise<ImportFormat> {
  const chosen = candidates.find(({ name }) => name === given);
  if (chosen) return chosen;
  const found: ImportFormat[] = [];
  for (const format of candidates) if (await (await format.load()).recognises(input)) found.push(format);
  if (found.length < 2) return (found[0] ?? candidates[0]) as ImportFormat;
  throw invalid(
    `Nothing was imported: the database has the tables of both ${found.map(({ database }) => database?.of).join(" and ")}.`,
    `Choose one with ${found.map(({ name }) => `--format ${name}`).join(" or ")}.`,
  );
}
