import { randomBytes } from "node:crypto";
import { CairnError } from "../../base/errors.ts";
import { LONG_WAIT_MS, STUCK_MS, writeEvents } from "../waiting.ts";
import type { PostgresAddress } from "./address.ts";
import { openStatements, type Statements } from "./pool.ts";

const LOOK_EVERY_MS = 500;

const WAITER = "waiter.application_name = $1 and waiter.wait_event_type = 'Lock'";
const WAITING = `select 1 from pg_stat_activity waiter where ${WAITER}`;
const CANCEL = `select pg_cancel_backend(pid) from pg_stat_activity waiter where ${WAITER}`;
/** The server itself ends a Cairn that hangs. Of another user's session it tells no state, which counts as idle. */
const STUCK_HOLDER = `
  select holder.pid, holder.application_name as program
  from pg_stat_activity waiter, unnest(pg_blocking_pids(waiter.pid)) as blocker, pg_stat_activity holder
  where ${WAITER} and holder.pid = blocker and holder.application_name not like 'cairn%'
    and holder.state is distinct from 'active'
    and greatest(holder.state_change, waiter.query_start) < now() - $2 * interval '1 ms'`;

/** A write's statements wait for locks without a limit. This ends the wait of one that is cancelled, or behind a stuck holder. */
export class LockWatch {
  readonly #location: string;
  /** Connects only once a write has had to be looked at. */
  readonly #statements: Statements;

  constructor(address: PostgresAddress) {
    this.#location = address.location;
    this.#statements = openStatements(address);
  }

  /** The transaction must take `name` as its `application_name`: behind a pooler, it has no process id of its own. */
  async over<T>(signal: AbortSignal | undefined, transaction: (name: string) => Promise<T>): Promise<T> {
    const name = `cairn ${randomBytes(8).toString("hex")}`;
    const started = Date.now();
    let reason: unknown;
    let isLooking = false;
    const look = async (): Promise<void> => {
      if (signal?.aborted) reason = signal.reason;
      else if (Date.now() - started > STUCK_MS) reason ??= await this.#stuckHolder(name);
      if (reason) await this.#statements.run(CANCEL, [name]);
      else if (Date.now() - started > LONG_WAIT_MS && writeEvents.listenerCount("waiting") > 0) {
        const { rows } = await this.#statements.run(WAITING, [name]);
        if (rows.length > 0) writeEvents.emit("waiting");
      }
    };
    const timer = setInterval(async () => {
      if (isLooking) return;
      isLooking = true;
      // If the server cannot be asked now, it is at the next look.
      await look().catch(() => {});
      isLooking = false;
    }, LOOK_EVERY_MS).unref();
    try {
      return await transaction(name);
    } catch (error) {
      throw reason ?? error;
    } finally {
      clearInterval(timer);
    }
  }

  close(): Promise<void> {
    return this.#statements.close();
  }

  async #stuckHolder(name: string): Promise<CairnError | undefined> {
    const { rows } = await this.#statements.run(STUCK_HOLDER, [name, STUCK_MS]);
    const [holder] = rows as { pid: number; program: string }[];
    if (!holder) return undefined;
    return new CairnError("database_unavailable", {
      kind: "unavailable",
      message: `${holder.program || "Another program"} (server process ${holder.pid}) has held a lock in ${this.#location} for ${STUCK_MS / 1000} seconds with no sign of work. Nothing was written.`,
      fix: `Commit or close that session, or end it with SELECT pg_terminate_backend(${holder.pid}). Then try again.`,
    });
  }
}
