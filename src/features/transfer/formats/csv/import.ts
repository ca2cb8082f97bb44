import type { Readable } from "node:stream";
import { z } from "zod";
import { evenSpaces } from "../../../../base/text.ts";
import { Scratch } from "../../../../db/sqlite/scratch.ts";
import { streamImporter } from "../../import-file.ts";
import { faultIn, type ImportRecord, type ReadResult } from "../../import-record.ts";
import type { Importer, ImportInput, RecordReader } from "../format.ts";
import { findHeader, headerOfTable, headingOf, headText, noticeUnread, readCsvRows, type TableKind } from "./rows.ts";

const HEADINGS = {
  about: ["about", "subject", "entity", "entityname", "name", "from", "head", "source"],
  type: ["type", "entitytype", "subjecttype", "fromtype", "kind", "category"],
  tags: ["tags", "tag"],
  text: ["text", "observation", "observations", "fact", "note", "notes", "content", "description"],
  relation: ["relation", "relationtype", "predicate", "relationship", "relationshiptype"],
  to: ["to", "object", "target", "tail"],
  toType: ["totype", "objecttype", "targettype"],
  validFrom: ["validfrom", "since", "start", "startdate", "from", "date"],
  validUntil: ["validuntil", "validto", "until", "end", "enddate"],
  source: ["source"],
};
type Column = keyof typeof HEADINGS;
type Cells = Partial<Record<Column, string>>;

export const FACTS: TableKind<Column> = {
  headings: HEADINGS,
  suffices: (has) =>
    has.has("about") && (["text", "relation", "type", "tags"] as const).some((column) => has.has(column)),
  needs: `Begin it with a row that names about, and text or relation and to. The columns are ${Object.keys(HEADINGS).join(", ")}.`,
};
const NO_DATE = /^(?:-|n\/?a|null|none|unknown|present|now|current|ongoing)$/i;

async function recognises(input: ImportInput): Promise<boolean> {
  const { path, isFolder } = input;
  // A table in a note can look like a header.
  if (isFolder || /\.(?:md|markdown)$/i.test(path)) return false;
  const text = headText(input);
  return /\.[ct]sv$/i.test(path) || (!/^\s*[[{]/.test(text) && findHeader(text, FACTS) !== undefined);
}

/** Any list of things may have a `name` and a `description`, so this asks for headings that speak of facts. */
async function claims(input: ImportInput): Promise<boolean> {
  const header = await headerOfTable(input, FACTS);
  if (!header) return false;
  const isLinks = header.columns.has("relation") && header.columns.has("to");
  return (
    isLinks ||
    /^(?:about|entity)/.test(headingOf(header, "about")) ||
    /^(?:observation|fact)/.test(headingOf(header, "text"))
  );
}

/** Reads the file twice, so that what stops an import is found before anything is written. */
async function* read(
  open: () => Readable,
  { dateOrder, notice }: Parameters<RecordReader>[1],
): AsyncGenerator<ReadResult> {
  const dates = new (await import("./dates.ts")).DateReader(dateOrder);
  const datesIn = (cells: Cells, line: number) =>
    (["validFrom", "validUntil"] as const).flatMap((column) => {
      const text = cells[column];
      return text === undefined ? [] : { text, line, column };
    });
  const dated = (cells: Cells, line: number): Cells | string => {
    for (const cell of datesIn(cells, line)) {
      const { column, text } = cell;
      cells[column] = dates.read(cell);
      if (!cells[column] && !NO_DATE.test(text)) return `${column} is not a date; write it like 2024-03-10`;
    }
    return cells;
  };
  for await (const row of readCsvRows(open(), FACTS, (header) => noticeUnread(header, notice)))
    for (const cell of "cells" in row ? datesIn(row.cells, row.line) : []) dates.survey(cell);
  dates.settle();

  const names = new Scratch();
  const marked = (record: ImportRecord): ImportRecord =>
    record.kind === "entity" ? { ...record, again: !names.add(record.name) } : record;
  try {
    for await (const { line, bytes, ...row } of readCsvRows(open(), FACTS)) {
      const cells = "cells" in row ? dated(row.cells, line) : row.problem;
      const records = typeof cells === "string" ? cells : recordsOf(cells);
      if (typeof records === "string") yield { line, bytes, problem: records };
      else for (const record of records) yield { line, bytes, record: marked(record) };
    }
  } finally {
    names.close();
  }
}

/** A row's records, or why it has none. */
function recordsOf({
  about: subject,
  type,
  tags,
  text,
  relation,
  to: object,
  toType,
  ...particulars
}: Cells): ImportRecord[] | string {
  const [about, to] = [subject, object].map((name) => name && evenSpaces(name));
  if (!about) return "it does not say what it is about";
  if (!relation !== !to) return "it has only one of relation and to";
  const observations = text ? [{ text, ...particulars }] : [];
  const records: ImportRecord[] = [{ kind: "entity", name: about, type, tags: tagsIn(tags ?? ""), observations }];
  if (relation && to)
    records.push(
      { kind: "entity", name: to, type: toType },
      { kind: "relation", from: about, relation, to, ...particulars },
    );
  return records.map(faultIn).find(Boolean) ?? records;
}

function tagsIn(cell: string): string[] {
  try {
    if (cell.startsWith("[")) return z.array(z.string()).parse(JSON.parse(cell));
  } catch {
    // Then the bracket is part of a tag.
  }
  return cell.split(";").flatMap((tag) => tag.trim() || []);
}

export const csvImporter: Importer = { ...streamImporter(recognises, read), claims };
