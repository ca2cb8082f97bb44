import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addAbortSignal, Readable } from "node:stream";
import type { Handler } from "hono";
import type { App } from "../../app.ts";
import { formats, operations } from "../../catalog.ts";
import { fileKindOf, loadFileReceiver } from "../../features/transfer/index.ts";
import { callerOf } from "../../http/caller.ts";
import type { Env } from "../../http/context.ts";
import { findOp } from "../../ops/invoke.ts";

/** Has `fill` write a file that has lost its name, so that nothing is left behind however the process ends. */
async function spool(fill: (file: FileHandle) => Promise<unknown>): Promise<{ file: FileHandle; size: number }> {
  const path = join(tmpdir(), `cairn-export-${randomUUID()}`);
  const file = await open(path, "ax+", 0o600);
  try {
    await unlink(path);
    await fill(file);
    return { file, size: (await file.stat()).size };
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** The export is spooled before it is sent: a slow reader must not hold its transaction open. */
export function download(app: App): Handler<Env> {
  return async (c) => {
    const { format, project, student, date } = c.req.query();
    const caller = callerOf(c.var.principal, c.req.raw.headers, { unnamed: "rest" });
    const op = (await loadFileReceiver()).forSentFiles(findOp(operations, "export"), caller);
    const input = Object.fromEntries(
      Object.entries({ format, project, student, date }).filter(([, value]) => value !== undefined),
    );
    const kind = await fileKindOf(formats.exports, format);
    let notices: unknown;
    const { file, size } = await spool(async (draft) => {
      const output = (chunk: string): Promise<void> => draft.appendFile(chunk);
      ({ notices } = (await app.call(op, input, { caller, signal: c.req.raw.signal, output })).result);
    });
    const name = ["cairn", project, format !== "cairn" && format].filter(Boolean).join("-");
    const headers = {
      "Content-Type": `${kind?.mediaType}; charset=utf-8`,
      "Content-Length": String(size),
      "Content-Disposition": `attachment; filename="${name.replace(/[^\w.-]+/g, "_")}.${kind?.extension}"`,
      ...(Array.isArray(notices) && { "Cairn-Notices": encodeURIComponent(notices.join("\n")) }),
    };
    if (c.req.method === "HEAD") return file.close().then(() => c.body(null, 200, headers));
    const content = addAbortSignal(c.req.raw.signal, file.createReadStream({ start: 0 }));
    return c.body(Readable.toWeb(content) as ReadableStream, 200, headers);
  };
}
