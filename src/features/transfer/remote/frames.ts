// Files travel both ways as frames: a line of JSON, then as many bytes as its `bytes` says.
import { createReadStream } from "node:fs";
import { z } from "zod";
import { type CairnError, invalid } from "../../../base/errors.ts";
import { LIMITS, overLimit } from "../../../base/limits.ts";
import { quoted } from "../../../base/text.ts";

const isName = (part: string): boolean =>
  !/^\.{0,2}$|\0/.test(part) && !(process.platform === "win32" && /[\\:]|[. ]$/.test(part));

/** From the request's `base`, with forward slashes. It cannot lead out of that. */
const inside = z.string().refine((path) => path.split("/").every(isName), "must be a path inside base");

export const requestFrame = z.object({
  input: z.record(z.string(), z.unknown()).default({}),
  machine: z.string().regex(/^[^:\p{Cc}]{1,255}$/u),
  /** A folder on the caller's disk, whole and with no link in it. */
  base: z.string().min(1).default("/"),
  /** What stands for the operation's `file`. Without it, an export is sent as `output`. */
  target: inside.optional(),
  /** The target as the caller named it, if that is not where it lies. */
  given: z.string().optional(),
  /** The places of sources whose files the caller no longer has. */
  gone: z.array(z.string()).default([]),
});
export type FilesRequest = z.input<typeof requestFrame>;

export const entryFrame = z.object({
  kind: z.enum(["file", "folder", "link", "removed"]),
  path: inside,
  modified: z.number().min(0).max(8e15).optional(),
  mode: z.int().min(0).max(0o777).optional(),
  device: z.string().max(100).optional(),
  identity: z.string().max(100).optional(),
  problem: z.string().max(5000).optional(),
});
export type Entry = z.output<typeof entryFrame>;

export interface Frame {
  head: Record<string, unknown>;
  /** To be read before the next frame is. */
  content: AsyncIterable<Buffer>;
}

export function badFrames(why: string): CairnError {
  return invalid(
    `Nothing was done: the files did not arrive as they should, as ${why}.`,
    "Try again, with the same version of Cairn on both machines.",
  );
}

export function parseFrame<T>(schema: z.ZodType<T>, head: unknown): T {
  const parsed = schema.safeParse(head);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw badFrames(`${quoted(String(issue?.path.join(".")))} is wrong (${issue?.message})`);
}

export function frame(head: object, content?: Buffer): Buffer {
  const line = Buffer.from(`${JSON.stringify({ ...head, bytes: content?.length })}\n`);
  return content ? Buffer.concat([line, content]) : line;
}

/** What follows a file's entry. No size is said ahead, as a file may grow while it is read. */
export async function* contentFrames(file: string): AsyncGenerator<Buffer> {
  for await (const chunk of createReadStream(file, { highWaterMark: 2 ** 18 })) yield frame({ kind: "more" }, chunk);
}

const sized = z.looseObject({ bytes: z.int().min(0).default(0) });

/** Ends without throwing only at the frame `end`, so a part is never taken for the whole. */
export async function* readFrames(stream: AsyncIterable<Uint8Array>): AsyncGenerator<Frame> {
  const chunks = stream[Symbol.asyncIterator]();
  let held: Buffer = Buffer.alloc(0);
  let owed = 0;
  async function take(most: (held: Buffer) => number): Promise<Buffer> {
    while (held.length === 0) {
      const next = await chunks.next();
      if (next.done) throw badFrames("they were cut off");
      held = Buffer.from(next.value.buffer, next.value.byteOffset, next.value.length);
    }
    const part = held.subarray(0, most(held));
    held = held.subarray(part.length);
    return part;
  }
  async function* content(): AsyncGenerator<Buffer> {
    while (owed > 0) {
      const part = await take(() => owed);
      owed -= part.length;
      yield part;
    }
  }
  async function line(): Promise<unknown> {
    const parts: Buffer[] = [];
    for (let size = 0; parts.at(-1)?.at(-1) !== 10; ) {
      const part = await take((bytes) => bytes.indexOf(10) + 1 || bytes.length);
      parts.push(part);
      size += part.length;
      if (size > LIMITS.request.most) throw overLimit("request", "a frame's line");
    }
    try {
      return JSON.parse(Buffer.concat(parts).toString());
    } catch {
      throw badFrames("a frame does not begin with a line of JSON");
    }
  }
  for (;;) {
    const { bytes, ...head } = parseFrame(sized, await line());
    if (head.kind === "end") break;
    owed = bytes;
    yield { head, content: content() };
    for await (const _ of content());
  }
  // Only a stream that is read to its end frees its connection.
  await chunks.next();
}
