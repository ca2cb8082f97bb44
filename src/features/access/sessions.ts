import { randomBytes } from "node:crypto";
import type { Database, Session } from "../../db/database.ts";
import { hashOf, unauthenticated } from "./authenticate.ts";
import { SESSION_PREFIX, type SignIn } from "./tables.ts";

const HOUR_MS = 3_600_000;
const LIFE_MS = { code: HOUR_MS, session: 7 * 24 * HOUR_MS };

async function issue(session: Session, kind: SignIn["kind"]): Promise<string> {
  const secret = `${kind === "session" ? SESSION_PREFIX : ""}${randomBytes(32).toString("base64url")}`;
  const now = Date.now();
  await session.sql.deleteFrom("sign_ins").where("expires_at", "<=", now).execute();
  await session.insert("sign_ins", [{ hash: hashOf(secret), kind, expires_at: now + LIFE_MS[kind] }]);
  return secret;
}

/** Whoever presents this to any server of the store becomes the owner, once. */
export function newSignInCode(db: Database): Promise<string> {
  return db.write((session) => issue(session, "code"));
}

/** Spends a code, and returns the secret of a new session. */
export async function startSession(db: Database, code: string): Promise<string> {
  const hash = hashOf(code);
  // A wrong guess should not take the write lock.
  const found = await db.read(({ sql }) =>
    sql.selectFrom("sign_ins").selectAll().where("hash", "=", hash).executeTakeFirst(),
  );
  const secret =
    found?.kind === "code" &&
    found.expires_at > Date.now() &&
    (await db.write(async (session) => {
      const spent = await session.sql.deleteFrom("sign_ins").where("hash", "=", hash).returning("hash").execute();
      return spent.length > 0 && issue(session, "session");
    }));
  if (secret) return secret;
  throw unauthenticated("That sign-in link was used already, or has expired.", "For a new one, run `cairn console`.");
}

/** False if the secret is not a session's. */
export async function endSession(db: Database, secret: string): Promise<boolean> {
  if (!secret.startsWith(SESSION_PREFIX)) return false;
  const ended = await db.write(({ sql }) =>
    sql.deleteFrom("sign_ins").where("hash", "=", hashOf(secret)).returning("hash").execute(),
  );
  return ended.length > 0;
}

/** Also voids every unused code. Returns how many sessions there were. */
export async function endAllSessions(db: Database): Promise<number> {
  const ended = await db.write(({ sql }) => sql.deleteFrom("sign_ins").returningAll().execute());
  return ended.filter(({ kind, expires_at }) => kind === "session" && expires_at > Date.now()).length;
}
