import { createReadStream } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { CairnError, unreadable } from "../../../../base/errors.ts";
import type { Row } from "../../../../db/pages.ts";
import type { TableDefinition } from "../../../../db/table.ts";
import { BATCH_BYTES, BATCH_ROWS } from "../../import-lines.ts";
import { type JsonValue, readJsonValues } from "../json-values.ts";
import { type Header, headerLine, Seal, tableLine, toRow, trailerLine, VERSION, versionLine } from "./lines.ts";
import { exportedColumns } from "./tables.ts";

/** Rows of one table. `bytes` is how much of the file has been read. */
export interface Batch {
  table: TableDefinition;
  rows: { line: number; row: Row }[];
  bytes: number;
}

/** An export on disk, which is checked each time that it is read. */
export class ExportFile {
  readonly path: string;
  readonly known: readonly TableDefinition[];
  #whole: { header: Header; sha256: string } | undefined;

  /** `known` are the tables of the store that will take it. */
  constructor(path: string, known: readonly TableDefinition[]) {
    this.path = path;
    this.known = known;
  }

  /** Only once `batches` has run to its end. */
  get whole(): { header: Header; sha256: string } {
    if (!this.#whole) throw new Error("The export has not been read to its end.");
    return this.#whole;
  }

  /** Ends without throwing only if the file is whole, and the same as the last time. */
  async *batches(): AsyncGenerator<Batch> {
    const seal = new Seal();
    const counts: Record<string, number> = {};
    let header: Header | undefined;
    let sha256: string | undefined;
    let table: TableDefinition | undefined;
    let [columns, rows] = [[] as string[], [] as Batch["rows"]];
    let [line, bytes, handedOver] = [0, 0, 0];
    /** A line that is no JSON is damage if more follows, and otherwise where the file was cut. */
    let broken: string | undefined;

    for await (const read of this.#lines()) {
      if (broken) throw this.#damaged(broken);
      ({ line, bytes } = read);
      if (sha256) throw this.#damaged(`line ${line} follows the trailer, which must be the last`);
      if ("problem" in read) {
        broken = `line ${line}: ${read.problem}`;
        continue;
      }
      const { value } = read;
      const isRow = Array.isArray(value);
      if (table && rows.length > 0 && (!isRow || rows.length >= BATCH_ROWS || bytes - handedOver >= BATCH_BYTES)) {
        yield { table, rows, bytes };
        counts[table.name] = (counts[table.name] ?? 0) + rows.length;
        [rows, handedOver] = [[], bytes];
      }
      if (!header) header = this.#header(value);
      else if (isRow) {
        if (value.length !== columns.length) throw this.#damaged(`line ${line} does not fit the table named above it`);
        rows.push({ line, row: toRow(value, columns) });
      } else if (trailerLine.safeParse(value).success) {
        sha256 = this.#checkTrailer(value, counts, seal.digest());
        continue;
      } else ({ table, columns } = this.#table(value, line));
      seal.add([value]);
    }
    if (!header || !sha256) throw this.#cutOff(line);
    this.#whole = { header, sha256 };
  }

  async *#lines(): AsyncGenerator<JsonValue> {
    const stream = createReadStream(this.path);
    try {
      yield* readJsonValues(stream);
    } catch (cause) {
      throw unreadable(this.path, cause);
    } finally {
      stream.destroy();
    }
  }

  #header(value: unknown): Header {
    const version = versionLine.safeParse(value).data?.version ?? VERSION;
    if (version > VERSION) throw this.#newer(`it has format version ${version}, and this one reads up to ${VERSION}`);
    const header = headerLine.safeParse(value).data;
    if (!header) throw this.#damaged("it does not begin with the header of a Cairn export");
    return header;
  }

  #table(value: unknown, line: number): { table: TableDefinition; columns: string[] } {
    const named = tableLine.safeParse(value).data;
    if (!named) throw this.#damaged(`line ${line} is neither a row, a table's heading nor the trailer`);
    const known = this.known.find(({ name }) => name === named.table);
    if (!known) throw this.#newer(`line ${line} begins a table ${named.table}, which this one does not have`);
    const extra = named.columns.find((column) => !exportedColumns(known).includes(column));
    if (extra) throw this.#newer(`line ${line} gives ${named.table} a column ${extra}, which this one does not have`);
    return { table: known, columns: named.columns };
  }

  #checkTrailer(value: unknown, counts: Record<string, number>, digest: string): string {
    const { rows, sha256 } = trailerLine.parse(value);
    if (!isDeepStrictEqual(rows, counts)) {
      const table = Object.keys({ ...rows, ...counts }).find((name) => rows[name] !== counts[name]) ?? "";
      throw this.#damaged(`it has ${counts[table] ?? 0} rows of ${table}, and its trailer says ${rows[table] ?? 0}`);
    }
    if (sha256 !== digest) throw this.#damaged("its content does not match the digest in its trailer");
    if (this.#whole && this.#whole.sha256 !== sha256) throw this.#damaged("it is another export");
    return sha256;
  }

  #damaged(why: string): CairnError {
    const fix = "Copy or export it again. To edit memory as files, export it with --format markdown.";
    return this.#refusal("damaged_export", `is damaged or was edited: ${why}`, fix);
  }

  #cutOff(line: number): CairnError {
    const fix = "Copy or export it again, and check that the disk has room.";
    return this.#refusal("damaged_export", `is cut off: it ends at line ${line}, without its trailer`, fix);
  }

  #newer(why: string): CairnError {
    return this.#refusal("newer_export", `was written by a newer Cairn: ${why}`, "Upgrade Cairn, then import it.");
  }

  #refusal(code: string, what: string, fix: string): CairnError {
    const message = this.#whole
      ? `The import has stopped: ${this.path} changed while it was read, and now ${what}.`
      : `Nothing was imported: ${this.path} ${what}.`;
    return new CairnError(code, { kind: "invalid", message, fix });
  }
}
