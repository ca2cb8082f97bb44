import { appendFileSync, existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { withDraft } from "../../../base/drafts.ts";
import { asCairnError } from "../../../base/errors.ts";
import { authorize, forbidden } from "../../../ops/access.ts";
import { type Caller, defineOp, type Op } from "../../../ops/define.ts";
import type { Call, CallResult } from "../../../ops/invoke.ts";
import { sentDisks } from "../disk.ts";
import { isOn } from "../notes/ledger.ts";
import { contentFrames, frame, parseFrame, readFrames, requestFrame } from "./frames.ts";
import { Mirror } from "./mirror.ts";

/** Asked before an import, since only the caller can tell a folder that has moved from another of the same name. */
export const placesOp = defineOp({
  name: "import",
  summary: "List where on one machine the project's sources were read.",
  access: "agent",
  unmasked: true,
  fillsUsers: true,
  input: z.object({ machine: z.string() }),
  output: z.object({ places: z.array(z.string()) }),
  run: ({ machine }, { graph }) =>
    graph.read(async (view) => {
      if (!graph.scope.visible?.(view.project)) return { places: [] };
      const rows = await view.open("sources").clearSelect().select("place").where(isOn(machine)).execute();
      return { places: rows.flatMap(({ place }) => place ?? []) };
    }),
  text: ({ places }) => places.join("\n"),
});

/** The operation for a caller who names none of this machine's files. Throws if that caller may not have it. */
export function forSentFiles(op: Op, caller: Caller): Op {
  const served = op.local ? { ...op, local: false, unmasked: true } : op;
  authorize(served, caller);
  if (op.storeWide && caller.role !== "owner")
    throw forbidden(
      `A ${op.name} holds every project and the tokens' hashes, so only the owner may download one.`,
      "Use the owner's token and, with no terminal, add --as-owner.",
    );
  return served;
}

export interface Exchange {
  body: AsyncIterable<Uint8Array>;
  connection: string;
  /** While the operation runs, a frame is sent this often. */
  heartbeatMs: number;
  call(input: object, call: Pick<Call, "progress" | "output">): Promise<CallResult>;
  /** Resolves once there is room for more. */
  send(frame: Buffer): Promise<void>;
}

/** Runs an operation on the files in a request, and sends back what it wrote. Its failure is a frame too. */
export async function answerWithFiles({ body, connection, heartbeatMs, call, send }: Exchange): Promise<void> {
  await withDraft(join(await realpath(tmpdir()), "cairn-files"), async (root) => {
    let mirror: Mirror | undefined;
    let heartbeat: NodeJS.Timeout | undefined;
    const tell = (head: object): void => void send(frame(head)).catch(() => {});
    const shown = (value: object): object =>
      JSON.parse(JSON.stringify(value), (_, part) => (typeof part === "string" ? (mirror?.given(part) ?? part) : part));
    try {
      const frames = readFrames(body);
      const request = parseFrame(requestFrame, (await frames.next()).value?.head);
      mirror = new Mirror(root, request, connection);
      await mirror.fill(frames);
      sentDisks.set(mirror.folder, mirror);
      heartbeat = setInterval(tell, heartbeatMs, { kind: "wait" });
      // A slow reader must not hold the export's transaction open.
      const spool = join(root, "output");
      const { result } = await call(
        { ...request.input, ...(mirror.target && { file: mirror.target }) },
        {
          progress: (progress) => tell({ kind: "progress", progress }),
          output: async (chunk) => appendFileSync(spool, chunk),
        },
      );
      if (existsSync(spool)) {
        await send(frame({ kind: "output" }));
        for await (const part of contentFrames(spool)) await send(part);
      }
      for await (const part of mirror.changes()) await send(part);
      await send(frame({ kind: "result", result: shown(result) }));
    } catch (cause) {
      const error = asCairnError(cause);
      await send(frame({ kind: "error", error: shown({ ...error.toJSON(), kind: error.kind }) }));
    } finally {
      clearInterval(heartbeat);
      if (mirror) sentDisks.delete(mirror.folder);
    }
  });
  await send(frame({ kind: "end" }));
}
