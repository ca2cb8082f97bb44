import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { asUtf8 } from "../../../../base/decode.ts";
import { faultIn, type ImportRecord } from "../../import-record.ts";
import type { RecordReader } from "../format.ts";

/** Gives a line's record, or why it has none, or nothing if it is no record's. */
export type LineReader = (line: string) => ImportRecord | string | undefined;

/** Reads a format that has a record a line. `begin` is called for each reading, as a line may refer to earlier ones. */
export const byLine = (begin: () => LineReader): RecordReader =>
  async function* (open) {
    const recordOf = begin();
    let [line, bytes] = [0, 0];
    for await (const text of createInterface({ input: Readable.from(asUtf8(open())), crlfDelay: Infinity })) {
      line++;
      bytes += Buffer.byteLength(text) + 1;
      const record = recordOf(text.trim());
      if (typeof record === "string") yield { line, bytes, problem: record };
      else if (record) {
        const problem = faultIn(record);
        yield problem ? { line, bytes, problem } : { line, bytes, record };
      }
    }
  };

/** Turns character codes back into characters. The first group of `code` is the number. */
export const decoded = (text: string, code: RegExp): string =>
  text.replace(code, (whole, number) => (Number(number) <= 0x10ffff ? String.fromCodePoint(Number(number)) : whole));

export const NOT_AS_WRITTEN = "it is not as Cairn wrote it";
