import { connect, createServer, type Socket } from "node:net";
import { messageOf } from "../../base/errors.ts";
import { TaskFailure } from "../local/thread.ts";
import type { Reply } from "../local/worker.ts";
import type { Places } from "./places.ts";
import { type Asked, type Request, receive, send } from "./wire.ts";

type Run = (work: Asked, signal: AbortSignal) => Promise<unknown>;

const SERVED = ["load", "embed", "score", "errand"];

export interface Listener {
  name: string;
  close(): void;
}

/** Runs other processes' work. Neither it nor their connections keep this process alive. Throws if it cannot listen. */
export function listen(places: Places, run: Run): Listener {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    attend(socket, run);
  });
  server.unref().on("error", () => {});
  for (const other of places.all()) {
    const probe = connect(places.address(other), () => probe.destroy());
    probe.unref().on("error", (error) => places.removeIfDead(other, error));
  }
  // In a cluster's worker, only an exclusive server listens at once.
  const name = places.take((path) => server.listen({ path, exclusive: true }));
  function close(): void {
    process.off("exit", close);
    places.remove(name);
    server.close();
    for (const socket of sockets) socket.destroy();
  }
  process.on("exit", close);
  return { name, close };
}

function attend(socket: Socket, run: Run): void {
  const running = new Map<number, AbortController>();
  socket.on("close", () => {
    for (const wanted of running.values()) wanted.abort();
  });
  async function answer(id: number, work: Asked): Promise<void> {
    const wanted = new AbortController();
    running.set(id, wanted);
    const reply = await run(work, wanted.signal).then(
      (value): Reply => ({ value }),
      (error: unknown) => ({ failure: error instanceof TaskFailure ? error.failure : { message: messageOf(error) } }),
    );
    running.delete(id);
    if (!wanted.signal.aborted) send(socket, { id, reply });
  }
  receive<Request>(socket, ({ id = 0, work, cancel }) => {
    if (cancel) running.get(id)?.abort();
    else if (!work) send(socket, {});
    else if (SERVED.includes(work.task)) void answer(id, work);
    else socket.destroy();
  });
}
