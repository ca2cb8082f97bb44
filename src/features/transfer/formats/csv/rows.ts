import { pipeline, type Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import { type CairnError, invalid } from "../../../../base/errors.ts";
import { foldCase, quoted, some } from "../../../../base/text.ts";
import { Unreadable } from "../../../../base/unreadable.ts";
import { utf8Decoder } from "../../../../base/utf8.ts";
import type { ImportInput } from "../format.ts";

/** The columns that a kind of table may have. */
export interface TableKind<Column extends string> {
  /** Each column's headings, best first, in lower case and without spaces or signs. Earlier columns choose first. */
  headings: Record<Column, readonly string[]>;
  /** Whether a row that names these columns is the header. */
  suffices(columns: ReadonlySet<Column>): boolean;
  /** What a header needs, for the message when there is none. */
  needs: string;
}

export interface CsvHeader<Column extends string> {
  line: number;
  /** Where the next line starts in the text. */
  end: number;
  delimiter: string;
  cells: string[];
  columns: Map<Column, number>;
}

/** `line` is where the row starts, and `bytes` about where it ends. Empty cells are left out. */
type CsvRow<Column extends string> = { line: number; bytes: number } & (
  | { cells: Partial<Record<Column, string>> }
  | { problem: string }
);

const DELIMITERS = [",", ";", "\t", "|"];
const LINE_ENDS = ["\r\n", "\n", "\r"];
const LINES_ABOVE_HEADER = 30;
const HEAD_LENGTH = 2 ** 16;
const LENIENT = { relax_quotes: true, relax_column_count: true, trim: true, record_delimiter: LINE_ENDS };

/** The first line that names the columns needed. A title, a `sep=` line or blank rows may stand above it. */
export function findHeader<Column extends string>(
  head: string,
  kind: TableKind<Column>,
): CsvHeader<Column> | undefined {
  const lines = [...head.slice(0, HEAD_LENGTH).matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)].slice(0, LINES_ABOVE_HEADER + 1);
  for (const [above, { 0: whole, 1: text = "", index }] of lines.entries()) {
    const [best] = DELIMITERS.map((delimiter) => {
      const [cells = []]: string[][] = parseWhole(text, { ...LENIENT, delimiter, skip_records_with_error: true });
      return { line: above + 1, end: index + whole.length, delimiter, cells, columns: columnsIn(cells, kind) };
    }).sort((a, b) => b.columns.size - a.columns.size);
    if (best && kind.suffices(new Set(best.columns.keys()))) return best;
  }
  return undefined;
}

/** The header of a file that is named as a table, or that is what Excel saves as text: tabs, in a .txt. */
export async function headerOfTable<Column extends string>(
  input: ImportInput,
  kind: TableKind<Column>,
): Promise<CsvHeader<Column> | undefined> {
  const { path } = input;
  if (!/\.(?:[ct]sv|txt)$/i.test(path)) return undefined;
  const header = findHeader(headText(input), kind);
  return /\.txt$/i.test(path) && (header?.delimiter !== "\t" || header.line > 1) ? undefined : header;
}

export function headingOf<Column extends string>({ cells, columns }: CsvHeader<Column>, column: Column): string {
  return headingKey(cells[columns.get(column) ?? -1] ?? "");
}

export function noticeUnread({ cells, columns }: CsvHeader<string>, notice: (text: string) => void): void {
  const unread = cells.filter((cell, at) => cell && ![...columns.values()].includes(at));
  if (unread.length > 0) notice(`These columns are not imported: ${some(unread.map(quoted))}.`);
}

export function headingKey(cell: string): string {
  return foldCase(cell).replace(/\(.*\)|[^\p{L}\p{N}]/gu, "");
}

export function columnsIn<Column extends string>(
  cells: string[],
  { headings }: Pick<TableKind<Column>, "headings">,
): Map<Column, number> {
  const free = cells.map(headingKey);
  const columns = new Map<Column, number>();
  for (const column of Object.keys(headings) as Column[]) {
    const at = headings[column].map((heading) => free.indexOf(heading)).find((index) => index >= 0);
    if (at === undefined) continue;
    columns.set(column, at);
    free[at] = "";
  }
  return columns;
}

/** Streams the rows under the header. Throws if there is none, or if the rest of the file cannot be trusted. */
export async function* readCsvRows<Column extends string>(
  stream: Readable,
  kind: TableKind<Column>,
  onHeader?: (header: CsvHeader<Column>) => void,
): AsyncGenerator<CsvRow<Column>> {
  const chunks = decode(stream);
  let line = 0;
  try {
    let head = "";
    while (head.length < HEAD_LENGTH) {
      const { done, value } = await chunks.next();
      if (done) break;
      head += value;
    }
    const header = findHeader(head, kind);
    if (!header) throw invalid("Nothing was imported: the CSV file has no header that Cairn knows.", kind.needs);
    onHeader?.(header);
    line = header.line + 1;
    const parser = parse({ ...LENIENT, delimiter: header.delimiter, max_record_size: 2 ** 25 });
    const body = async function* (): AsyncGenerator<string> {
      yield head.slice(header.end);
      yield* chunks;
    };
    let bytes = header.end;
    // The rows that the parser holds when it fails are lost with it, so lines are counted as it goes.
    const starts: number[] = [];
    parser.options.on_record = (cells: string[]) => {
      starts.push(line);
      line += cells.join().split(/\r\n?|\n/).length;
      return cells;
    };
    for await (const cells of pipeline(body, parser, () => {}) as AsyncIterable<string[]>) {
      bytes += Buffer.byteLength(cells.join()) + 1;
      const [start = line, row] = [starts.shift(), rowOf(cells, header)];
      if (row) yield { line: start, bytes, ...row };
    }
  } catch (error) {
    throw error instanceof CsvError ? strayQuote(line) : error;
  } finally {
    stream.destroy();
  }
}

function rowOf<Column extends string>(
  given: string[],
  header: CsvHeader<Column>,
): { cells: Partial<Record<Column, string>> } | { problem: string } | undefined {
  if (given.every((cell) => !cell.trim()) || given.join() === header.cells.join()) return undefined;
  if (given.slice(header.cells.length).some(Boolean))
    return { problem: "it has more cells than the header; put a cell that holds the delimiter in double quotes" };
  if (given.length === 1 && header.cells.length > 1) return { problem: "it is not divided into cells" };
  const cells: Partial<Record<Column, string>> = {};
  for (const [column, at] of header.columns) {
    // An export puts an apostrophe before what a spreadsheet would take for a formula.
    const cell = given[at]?.replace(/^'(?=[=+\-@\t\r'])/, "").replaceAll("\r\n", "\n");
    if (cell?.trim()) cells[column] = cell;
  }
  return { cells };
}

/** A table's bytes as UTF-8, whatever it was saved in. */
export async function* inUtf8(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* (await import("../../../../base/decode.ts")).asUtf8(chunks);
  } catch (error) {
    throw error instanceof Unreadable ? notText() : error;
  }
}

export const headText = ({ head }: ImportInput): string => new TextDecoder().decode(head);

async function* decode(stream: Readable): AsyncGenerator<string> {
  const utf8 = utf8Decoder();
  const text = (chunk?: Buffer): string => {
    try {
      return utf8.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw notText();
    }
  };
  for await (const chunk of inUtf8(stream)) yield text(chunk);
  yield text();
}

function notText(): CairnError {
  return invalid(
    "Nothing was imported: the file is damaged, or is not UTF-8, UTF-16 or Windows-1252 text.",
    'Save it as UTF-8, which Excel calls "CSV UTF-8".',
  );
}

function strayQuote(line: number): CairnError {
  return invalid(
    `Nothing was imported: the row on line ${line} has a double quote that is misplaced or never closed.`,
    'Put the whole cell in double quotes, and write each one inside it twice: "a ""b"" c".',
  );
}
