import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CairnError } from "../../base/errors.ts";
import type { Database, Session } from "../../db/database.ts";
import type { Usage } from "../../models/usage.ts";
import { addUsage, dollars, startOfMonth, UNITS_A_DOLLAR } from "./usage.ts";

const POLL_MS = 200;
/** A reservation's operation while its call is under way, and once it is known that no reply will say what it cost. */
const [RESERVED, UNANSWERED] = ["reserved", "unanswered"];

/**
 * Room under the spending cap for one paid call. It is a row of usage at the most that the call can cost, committed
 * before the call is made, so every process counts it, and it stays counted if this one is killed.
 */
export class Reservation {
  readonly #db: Database;
  readonly #project: { id: number };
  readonly #cap: number | undefined;
  readonly #id = randomUUID();
  #taken = false;

  constructor(db: Database, project: number, cap: number | undefined) {
    this.#db = db;
    this.#project = { id: project };
    this.#cap = cap;
  }

  get taken(): boolean {
    return this.#taken;
  }

  /** Waits while other calls hold the room, since most cost far less than they reserve. Throws if there is none. */
  async take(most: Usage, signal: AbortSignal): Promise<void> {
    const cap = this.#cap;
    if (cap === undefined || !most.cost) return;
    for (;;) {
      signal.throwIfAborted();
      this.#taken = await this.#db.write((session) => this.#tryToTake(session, most, cap));
      if (this.#taken) return;
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  /** Call in the transaction that records what was really spent. */
  async release({ sql }: Session): Promise<void> {
    if (!this.#taken) return;
    await sql.deleteFrom("model_usage").where("project_id", "=", this.#project.id).where("id", "=", this.#id).execute();
  }

  /** For a call that may have been charged, but gave no reply: it stays counted in full. */
  async forfeit({ sql }: Session): Promise<void> {
    if (!this.#taken) return;
    const rows = sql.updateTable("model_usage").set({ operation: UNANSWERED });
    await rows.where("project_id", "=", this.#project.id).where("id", "=", this.#id).execute();
  }

  async #tryToTake(session: Session, most: Usage, cap: number): Promise<boolean> {
    const project = this.#project;
    await session
      .locked(session.sql.selectFrom("projects").select("id").where("id", "=", project.id))
      .executeTakeFirstOrThrow();
    const now = Date.now();
    // One statement, so that a call that is settled meanwhile is counted once.
    const sums = await session.sql
      .selectFrom("model_usage")
      .where("project_id", "=", project.id)
      .where("at", ">=", startOfMonth())
      .select((eb) => [
        eb.fn.sum("cost").as("all"),
        eb.fn
          .sum("cost")
          .filterWhere("operation", "=", RESERVED)
          .filterWhere(eb("at", "+", eb.ref("duration_ms")), ">", now)
          .as("held"),
      ])
      .executeTakeFirstOrThrow();
    const held = Number(sums.held) / UNITS_A_DOLLAR;
    const spent = (Number(sums.all) - Number(sums.held)) / UNITS_A_DOLLAR;
    const needed = most.cost ?? 0;
    if (spent + needed > cap) throw overCap(spent, needed, cap, most);
    if (spent + held + needed > cap) return false;
    const row = { ...most, id: this.#id, at: now, operation: RESERVED, inputTokens: 0, outputTokens: 0 };
    await addUsage({ session, project }, [row]);
    return true;
  }
}

function overCap(spent: number, needed: number, cap: number, { outputTokens }: Usage): CairnError {
  const shorter = outputTokens > 0 && spent < cap ? " A lower CAIRN_LLM_MAX_TOKENS makes a call need less." : "";
  return new CairnError("spending_cap", {
    kind: "forbidden",
    message: `This project has spent ${dollars(spent)} on models this month, and its spending cap is ${dollars(cap)}. The next call could cost ${dollars(needed)}.`,
    fix: `Raise CAIRN_SPENDING_CAP${needed > cap ? "" : ", or wait for next month"}.${shorter}`,
  });
}
