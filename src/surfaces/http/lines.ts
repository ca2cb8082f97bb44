import { asCairnError } from "../../base/errors.ts";
import { type Exchange, STATUS } from "../../http/context.ts";
import { type Answer, HEARTBEAT_MS, LINES, type Line } from "../../http/protocol.ts";
import type { Progress } from "../../ops/define.ts";

const HEADERS = { "Content-Type": LINES, "X-Accel-Buffering": "no" };

const textOf = (line?: Line): string => `${line ? JSON.stringify(line) : ""}\n`;

/** Answers in `LINES`. Work that ends before there is anything else to say gets a plain reply, with its own status. */
export function inLines(c: Exchange, work: (progress: (step: Progress) => void) => Promise<Answer>): Promise<Response> {
  return new Promise((resolve, reject) => {
    let stream: WritableStreamDefaultWriter<Uint8Array> | undefined;
    function send(line?: Line): void {
      if (!stream) {
        const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
        stream = writable.getWriter();
        resolve(c.body(readable, 200, HEADERS));
      }
      // A caller that has gone is told by the request's signal.
      stream.write(Buffer.from(textOf(line))).catch(() => {});
    }
    const heartbeat = setInterval(send, HEARTBEAT_MS);
    work((progress) => send({ progress }))
      .then((answer) => (stream ? send(answer) : resolve(c.body(textOf(answer), 200, HEADERS))))
      .catch((cause: unknown) => {
        const error = asCairnError(cause);
        if (stream) send({ error: error.toJSON(), status: STATUS[error.kind] });
        else reject(error);
      })
      .finally(() => {
        clearInterval(heartbeat);
        stream?.close().catch(() => {});
      });
  });
}
