import { CairnError } from "../base/errors.ts";
import { digest } from "../base/text.ts";
import { type Database, type Session, withWrite } from "../db/database.ts";
import { content, defineTable, integer, name, opaque, type RowsOf } from "../db/table.ts";

const KEPT_MS = 24 * 3600e3;

/** What a write under an idempotency key answered. */
export const receipts = defineTable({
  name: "receipts",
  holds: "store",
  columns: { key: opaque(), project: name().nullable(), request: opaque(), reply: content().json(), at: integer() },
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

/**
 * The database as one keyed call sees it. Its write is stored with its result in the same transaction, so a retry
 * finds either both, and is given that result, or neither.
 */
export function onceOnly(db: Database, { key, project, call }: KeyedCall, notices: Set<string>): Database {
  // Salted with the key, which is not stored, so that a secret in the call cannot be guessed from its digest.
  const request = digest(JSON.stringify([key, call]));
  let writes = 0;

  async function once<T>(session: Session, id: string, work: (session: Session) => Promise<T>): Promise<T> {
    const { sql } = session;
    const now = Date.now();
    await session.lock(`receipt ${id}`);
    const receipt = await sql.selectFrom("receipts").selectAll().where("key", "=", id).executeTakeFirst();
    if (receipt && receipt.at > now - KEPT_MS) {
      if (receipt.request !== request) throw keyReused();
      if (receipt.reply === "") throw replyErased();
      const reply = JSON.parse(receipt.reply) as { result: T; notices: string[] };
      for (const notice of reply.notices) notices.add(notice);
      return reply.result;
    }
    const result = await work(session);
    const reply = JSON.stringify({ result, notices: [...notices] });
    await session.insert("receipts", [{ key: id, project, request, reply, at: now }], ["key"]);
    // Each write clears away two expired receipts, so the table needs no other upkeep.
    const expired = session.locked(
      sql
        .selectFrom("receipts")
        .select("key")
        .where("at", "<", now - KEPT_MS)
        .orderBy("at")
        .limit(2),
    );
    await sql.deleteFrom("receipts").where("key", "in", expired).execute();
    return result;
  }

  return withWrite(db, (work) => {
    const id = digest(`${writes++} ${key}`);
    return db.write((session) => once(session, id, work));
  });
}

/** Replies quote what a project holds, so they follow it to a new name and, with none, go when it does. */
export async function moveReceipts({ sql }: Session, from: string, to: string | undefined): Promise<void> {
  if (to === undefined) await sql.deleteFrom("receipts").where("project", "=", from).execute();
  else await sql.updateTable("receipts").set({ project: to }).where("project", "=", from).execute();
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

function keyReused(): CairnError {
  return new CairnError("idempotency_key_reused", {
    kind: "conflict",
    message: "Nothing was done: that Idempotency-Key was used for a different request.",
    fix: "Use a new key for each new request, and the same one only to retry it.",
  });
}
