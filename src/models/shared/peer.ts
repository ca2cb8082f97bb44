import { connect, type Socket } from "node:net";
import type { Reply } from "../local/worker.ts";
import { type Asked, type Response, receive, send } from "./wire.ts";

/** How long a process may give no sign of life before the next is asked. A guest has less time in all. */
export const PATIENCE_MS = { usual: 2000, guest: 600 };
const BEAT_MS = 100;

/** A connection to a process that serves models. */
export class Peer {
  readonly #socket: Socket;
  readonly #mostBeats: number;
  readonly #waiting = new Map<number, (reply?: Reply) => void>();
  #lastId = 0;
  /** Since it was last heard. Beats are counted, not time, so that a pause of this process is not held against it. */
  #beats = 0;
  #pulse: NodeJS.Timeout | undefined;

  constructor(address: string, patienceMs: number, failed: (error: Error) => void) {
    this.#mostBeats = patienceMs / BEAT_MS;
    this.#socket = connect(address)
      .on("error", failed)
      .on("close", () => this.#giveUp());
    receive<Response>(this.#socket, ({ id = 0, reply }) => {
      this.#beats = 0;
      this.#waiting.get(id)?.(reply);
    });
  }

  get gone(): boolean {
    return this.#socket.destroyed;
  }

  get silent(): boolean {
    return this.#beats >= this.#mostBeats;
  }

  /** Nothing if the process goes, or is silent for too long. A silent one is passed over until it is heard again. */
  ask(work: Asked, signal?: AbortSignal): Promise<Reply | undefined> {
    if (this.gone || this.silent) return Promise.resolve(undefined);
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      const withdraw = (): void => settle();
      const settle = (reply?: Reply): void => {
        if (!reply) send(this.#socket, { id, cancel: true });
        signal?.removeEventListener("abort", withdraw);
        this.#waiting.delete(id);
        if (this.#waiting.size === 0) clearInterval(this.#pulse);
        resolve(reply);
      };
      if (this.#waiting.size === 0) this.#pulse = setInterval(() => this.#beat(), BEAT_MS).unref();
      this.#waiting.set(id, settle);
      signal?.addEventListener("abort", withdraw);
      send(this.#socket, { id, work });
    });
  }

  close(): void {
    this.#socket.destroy();
  }

  #beat(): void {
    send(this.#socket, {});
    this.#beats++;
    if (this.silent) this.#giveUp();
  }

  #giveUp(): void {
    for (const settle of this.#waiting.values()) settle();
  }
}
