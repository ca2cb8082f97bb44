import { asCairnError, CairnError } from "../base/errors.ts";
import { digest } from "../base/text.ts";
import { type Database, type Session, withWrite } from "../db/database.ts";
import { content, defineTable, integer, nameOfProject, opaque, type RowsOf } from "../db/table.ts";

const KEPT_MS = 24 * 3600e3;

/** What a write under an idempotency key answered. */
export const receipts = defineTable({
  name: "receipts",
  holds: "store",
  columns: {
    key: opaque(),
    project: nameOfProject().nullable(),
    request: opaque(),
    reply: content().json(),
    at: integer(),
  },
  key: ["key"],
  indexes: { receipts_by_time: "(at)" },
});

declare module "../db/database.ts" {
  interface Tables extends RowsOf<[typeof receipts]> {}
}

interface KeyedCall {
  key: string;
  /** Null if it concerns the whole store. */
  project: string | null;
  /** What was asked. A retry must ask the same. */
  call: unknown;
}

interface Reply<T> {
  result?: T;
  error?: Pick<CairnError, "code" | "kind" | "message" | "fix" | "details">;
  notices: string[];
}

/** In place of the reply, while work outside the store goes on. */
const UNFINISHED = JSON.stringify({ unfinished: true });

/** The receipt of a call's `step`th write. */
class Receipt {
  readonly id: string;
  readonly #project: string | null;
  readonly #request: string;

  constructor({ key, project, call }: KeyedCall, step: number) {
    this.id = digest(`${step} ${key}`);
    this.#project = project;
    // Salted with the key, which is not stored, so that a secret in the call cannot be guessed from its digest.
    this.#request = digest(JSON.stringify([key, call]));
  }

  /** What an earlier try answered. Other tries wait until the transaction ends. */
  async earlier<T>(session: Session): Promise<Reply<T> | undefined> {
    await session.lock(`receipt ${this.id}`);
    const receipt = await session.sql.selectFrom("receipts").selectAll().where("key", "=", this.id).executeTakeFirst();
    if (!receipt || receipt.at <= Date.now() - KEPT_MS) return undefined;
    if (receipt.request !== this.#request) throw keyReused();
    if (receipt.reply === "") throw replyErased();
    if (receipt.reply === UNFINISHED) throw unfinished();
    return JSON.parse(receipt.reply) as Reply<T>;
  }

  async store(session: Session, reply: string): Promise<void> {
    const { sql } = session;
    const at = Date.now();
    const row = { key: this.id, project: this.#project, request: this.#request, reply, at };
    await session.insert("receipts", [row], ["key"]);
    // Each write clears away two expired receipts, so the table needs no other upkeep.
    const expired = session.locked(
      sql
        .selectFrom("receipts")
        .select("key")
        .where("at", "<", at - KEPT_MS)
        .orderBy("at")
        .limit(2),
    );
    await sql.deleteFrom("receipts").where("key", "in", expired).execute();
  }
}

function replay<T>({ result, error, notices: earlier }: Reply<T>, notices: Set<string>): T {
  if (error) throw new CairnError(error.code, error);
  for (const notice of earlier) notices.add(notice);
  return result as T;
}

/**
 * The database as one keyed call sees it. Its write is stored with its result in the same transaction, so a retry
 * finds either both, and is given that result, or neither.
 */
export function onceOnly(db: Database, call: KeyedCall, notices: Set<string>): Database {
  let writes = 0;
  return withWrite(db, <T>(work: (session: Session) => Promise<T>, signal?: AbortSignal) => {
    const receipt = new Receipt(call, writes++);
    return db.write(async (session) => {
      const earlier = await receipt.earlier<T>(session);
      if (earlier) return replay(earlier, notices);
      const result = await work(session);
      await receipt.store(session, JSON.stringify({ result, notices: [...notices] }));
      return result;
    }, signal);
  });
}

/** Whether an earlier try of the call has written. */
export async function isRetry(db: Database, call: KeyedCall): Promise<boolean> {
  return (await db.write((session) => new Receipt(call, 0).earlier(session))) !== undefined;
}

export interface Outside {
  /** For recording what happened: neither the key nor a cancellation stops a write to it. */
  db: Database;
  /** Says that the work has had effects. A failure without it leaves the key unused. */
  acted(): void;
}

export type AtMostOnce = <T>(work: (outside: Outside) => Promise<T>) => Promise<T>;

/** The key is taken before the work and given its result or error afterwards, so not even a crash lets it be done twice. */
export function atMostOnce(db: Database, call: KeyedCall | undefined, notices: Set<string>): AtMostOnce {
  return async <T>(work: (outside: Outside) => Promise<T>) => {
    if (!call) return work({ db, acted() {} });
    const receipt = new Receipt(call, 0);
    const earlier = await db.write(async (session) => {
      const found = await receipt.earlier<T>(session);
      if (!found) await receipt.store(session, UNFINISHED);
      return found;
    });
    if (earlier) return replay(earlier, notices);

    const settle = (outcome: Omit<Reply<T>, "notices"> | undefined): Promise<unknown> =>
      db
        .write<unknown>(({ sql }) => {
          if (!outcome) return sql.deleteFrom("receipts").where("key", "=", receipt.id).execute();
          const reply = JSON.stringify({ ...outcome, notices: [...notices] });
          // A receipt that an erase has emptied meanwhile stays empty.
          const taken = sql.updateTable("receipts").where("key", "=", receipt.id).where("reply", "=", UNFINISHED);
          return taken.set({ reply }).execute();
        })
        .catch(() => notices.add("This reply could not be stored, so a retry under the same key will be refused."));
    let hasActed = false;
    const acted = (): void => {
      hasActed = true;
    };
    try {
      const result = await work({ db, acted });
      await settle({ result });
      return result;
    } catch (cause) {
      const { code, kind, message, fix, details } = asCairnError(cause);
      await settle(hasActed ? { error: { code, kind, message, fix, details } } : undefined);
      throw cause;
    }
  };
}

/** Replies quote what a project holds, so they follow it to a new name and, with none, go when it does. */
export async function moveReceipts({ sql }: Session, from: string, to: string | undefined): Promise<void> {
  if (to === undefined) await sql.deleteFrom("receipts").where("project", "=", from).execute();
  else await sql.updateTable("receipts").set({ project: to }).where("project", "=", from).execute();
}

export async function hasReceipts({ sql }: Session, project: string): Promise<boolean> {
  return (
    (await sql.selectFrom("receipts").select("project").where("project", "=", project).limit(1).execute()).length > 0
  );
}

/** Replies quote texts in part, so all of a project's go. Their keys stay, or a retry would write an erased text again. */
export async function eraseReplies({ sql }: Session, project: string): Promise<void> {
  await sql.updateTable("receipts").set({ reply: "" }).where("project", "=", project).execute();
}

function replyErased(): CairnError {
  return new CairnError("reply_erased", {
    kind: "conflict",
    message: "That request was carried out before. Its reply is gone, as the owner has erased something since.",
    fix: "Do not send it again. To see what is stored, use recall or history.",
  });
}

function unfinished(): CairnError {
  return new CairnError("request_unfinished", {
    kind: "conflict",
    message:
      "That request was not carried out again: its first try is still under way, or its server stopped during it.",
    fix: "Send it again later for the first try's reply. To do it anew, check what it did, and use a new key.",
  });
}

function keyReused(): CairnError {
  return new CairnError("idempotency_key_reused", {
    kind: "conflict",
    message: "Nothing was done: that Idempotency-Key was used for a different request.",
    fix: "Use a new key for each new request, and the same one only to retry it.",
  });
}
