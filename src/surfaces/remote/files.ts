import { Readable } from "node:stream";
import { invalid } from "../../base/errors.ts";
import { FRAMES, loadFileSender, WITH_FILES } from "../../features/transfer/index.ts";
import { isRecord } from "../../ops/arguments.ts";
import type { Op } from "../../ops/define.ts";
import type { Call, CallResult } from "../../ops/invoke.ts";
import { callResult } from "../../ops/result.ts";
import { ServerClient, SILENCE_MS } from "./client.ts";
import { givenUp, notCairn, unreachable } from "./failures.ts";

/** Operations on files that make no sense through a server: why, and what to do. */
const OTHER_WAYS: Record<string, [why: string, fix: string]> = {
  restore: [
    "a restore replaces the server's whole store, its tokens too",
    "Take the backup to the server's machine, and run `cairn restore FILE --replace` there. To add one project, import its export.",
  ],
  copy: [
    "a copy needs both databases",
    "Run `cairn backup FILE` through the server, then `cairn restore FILE --db TARGET`.",
  ],
  follow: [
    "a server cannot watch this machine's files",
    "Run `cairn import PATH` after a change, or on a timer: it takes in edits, renames and deletions.",
  ],
};

/** A client for which a file that an operation names is on this machine. */
export class ClientWithFiles extends ServerClient {
  override async call(op: Pick<Op, "name" | "text">, args: unknown, call: Call): Promise<CallResult> {
    const [why, fix] = OTHER_WAYS[op.name] ?? [];
    if (why && fix) throw invalid(`Nothing was done: ${op.name} does not work through --server, as ${why}.`, fix);
    if (!WITH_FILES.includes(op.name) || !isRecord(args) || (op.name === "import" && args.file === undefined))
      return super.call(op, args, call);
    const { callWithFiles } = await loadFileSender();
    const result = await callWithFiles(op.name, args, {
      progress: call.progress,
      output: call.output,
      places: async (input) => (await this.send("/places", input, call)).result.places as string[],
      exchange: (frames) => this.#exchange(op.name, frames, call),
    });
    return callResult(op, result);
  }

  async *#exchange(name: string, frames: AsyncIterable<Buffer>, call: Call): AsyncGenerator<Buffer> {
    const body = Readable.from(frames, { objectMode: false });
    /** A file that could not be read here, which is not the server's fault. */
    let unread: unknown;
    body.on("error", (cause) => {
      if (cause.name === "CairnError") unread = cause;
    });
    try {
      const response = await this.request(`/files/${name}`, call, { body, silenceMs: SILENCE_MS });
      if (response.headers["content-type"] !== FRAMES) throw notCairn(this.url, response.destroy());
      yield* response;
    } catch (cause) {
      if (call.signal?.aborted) throw givenUp(this.url, true);
      throw unreachable(this.url, unread ?? cause, true);
    } finally {
      body.destroy();
    }
  }
}
