import type { Handler } from "hono";
import type { App } from "../../app.ts";
import { operations } from "../../catalog.ts";
import { FRAMES, loadFileReceiver, WITH_FILES } from "../../features/transfer/index.ts";
import { callOf } from "../../http/caller.ts";
import { type Env, jsonBody } from "../../http/context.ts";
import { HEARTBEAT_MS } from "../../http/protocol.ts";
import { findOp } from "../../ops/invoke.ts";
import { liftArrivalLimit } from "./arrival.ts";
import { inLines } from "./lines.ts";

const served = operations.filter(({ name }) => WITH_FILES.includes(name));

/** Runs an operation on files that come with the request, and answers with those that it wrote. */
export function exchangeFiles(app: App): Handler<Env, "/files/:operation"> {
  return async (c) => {
    const { answerWithFiles, forSentFiles } = await loadFileReceiver();
    // A repeated import adds nothing, and the others do not write to the store.
    const call = { ...callOf(c), idempotencyKey: undefined };
    const op = forSentFiles(findOp(served, c.req.param("operation")), call.caller);
    liftArrivalLimit(c.env.incoming);
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    const writer = writable.getWriter();
    call.signal?.addEventListener("abort", () => void readable.cancel().catch(() => {}));
    // The reply begins with its first frame, as a proxy may stop passing on a request that has been answered.
    return new Promise((resolve, reject) => {
      let reply: Response | undefined;
      answerWithFiles({
        body: c.req.raw.body ?? new Blob([]).stream(),
        connection: call.caller.connection,
        heartbeatMs: HEARTBEAT_MS,
        call: (input, streams) => app.call(op, input, { ...call, ...streams }),
        send(frame) {
          reply ??= c.body(readable, 200, { "Content-Type": FRAMES, "X-Accel-Buffering": "no" });
          resolve(reply);
          return writer.write(frame);
        },
      })
        .catch(reject)
        .finally(() => writer.close().catch(() => {}));
    });
  };
}

export function listPlaces(app: App): Handler<Env> {
  return async (c) => {
    const [{ placesOp }, args, call] = [await loadFileReceiver(), await jsonBody(c), callOf(c)];
    return inLines(c, () => app.call(placesOp, args, { ...call, idempotencyKey: undefined }));
  };
}
