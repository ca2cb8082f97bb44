import { Readable } from "node:stream";
import { type JsonLine, readJsonLines } from "../../../features/transfer/formats/json-lines.ts";

/** A first line that is longer is not held whole, if it is a list of records or a graph. */
const LONG = 2 ** 16;
const LIST = /^\ufeff?[ \t]*(?:(\[)|\{[ \t]*"(?:entities|relations)"[ \t]*:[ \t]*\[)/;

const lineEnd = (chunk: Buffer): number => chunk.findIndex((byte) => byte === 0x0a || byte === 0x0d);

/** The values in a file of JSON Lines. Each item of a long first line counts as a line, so that batches can end between them. */
export async function* readValues(stream: Readable): AsyncGenerator<JsonLine & { shownLine?: number }> {
  const chunks: AsyncIterableIterator<Buffer> = stream[Symbol.asyncIterator]();
  const next = async (): Promise<Buffer | undefined> => (await chunks.next()).value;
  const linesFrom = (first: Buffer): AsyncGenerator<JsonLine> => {
    async function* all(): AsyncGenerator<Buffer> {
      yield first;
      yield* chunks;
    }
    return readJsonLines(Readable.from(all(), { objectMode: false }));
  };
  try {
    let head = Buffer.alloc(0);
    for (let chunk = await next(); chunk; chunk = head.length < LONG ? await next() : undefined)
      head = Buffer.concat([head, chunk]);
    const list = head.length >= LONG && lineEnd(head.subarray(0, LONG)) < 0 && LIST.exec(head.toString("utf8", 0, 200));
    if (!list) return yield* linesFrom(head);

    const items = await itemsOf(list[1] ? ["$.*"] : ["$.entities.*", "$.relations.*"]);
    let [line, bytes] = [0, 0];
    let rest: Buffer | undefined;
    for (let chunk: Buffer | undefined = head; chunk; chunk = rest ? undefined : await next()) {
      const end = lineEnd(chunk);
      if (end >= 0) rest = chunk.subarray(end);
      const part = end < 0 ? chunk : chunk.subarray(0, end);
      bytes += part.length;
      for (const value of items.take(part)) yield { line: ++line, shownLine: 1, bytes, value };
    }
    const problem = items.problem();
    if (problem) yield { line: ++line, shownLine: 1, bytes, problem };
    if (!rest) return;
    for await (const read of linesFrom(rest))
      yield { ...read, line: line + read.line, shownLine: read.line, bytes: bytes + read.bytes };
  } finally {
    stream.destroy();
  }
}

/** `take` gives the items that a chunk completes, and nothing after a fault. `problem` is asked at the end. */
async function itemsOf(paths: string[]): Promise<{ take(chunk: Buffer): unknown[]; problem(): string | undefined }> {
  const { JSONParser } = await import("@streamparser/json");
  const parser = new JSONParser({ paths, keepStack: false, stringBufferSize: LONG });
  const utf8 = new TextDecoder("utf-8", { fatal: true });
  const values: unknown[] = [];
  let failed = false;
  parser.onValue = ({ value }) => void values.push(value);
  return {
    take(chunk) {
      try {
        if (!failed) parser.write(utf8.decode(chunk, { stream: true }));
      } catch {
        failed = true;
      }
      return values.splice(0);
    },
    problem: () =>
      failed || !parser.isEnded ? "the rest of it, which is cut off, not valid JSON or not UTF-8" : undefined,
  };
}
