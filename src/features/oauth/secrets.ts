import { randomBytes } from "node:crypto";
import type { Session } from "../../db/database.ts";
import { GRANT_PREFIX, type GrantSecret, hashOf } from "../access/index.ts";

export const LIFE_SECONDS = { code: 300, access: 3600, refresh: 90 * 86_400 };
/** Of each kind, for one grant, so that refreshing in a loop cannot fill the store. */
const MOST_KEPT = 2500;

type Kind = GrantSecret["kind"];
/** What a secret is good for. */
export type Binding = Pick<GrantSecret, "token_id" | "issuer" | "client_hash"> &
  Partial<Pick<GrantSecret, "challenge" | "redirect_uri">>;

export async function issue(session: Session, kind: Kind, binding: Binding): Promise<string> {
  const secret = `${GRANT_PREFIX}${randomBytes(32).toString("base64url")}`;
  const expires_at = Date.now() + LIFE_SECONDS[kind] * 1000;
  const { sql } = session;
  const own = sql.selectFrom("grant_secrets").where("token_id", "=", binding.token_id).where("kind", "=", kind);
  const oldest = own.select("hash").orderBy("expires_at", "desc").limit(MOST_KEPT).offset(MOST_KEPT);
  await sql.deleteFrom("grant_secrets").where("hash", "in", oldest).execute();
  await session.insert("grant_secrets", [
    { challenge: null, redirect_uri: null, ...binding, hash: hashOf(secret), kind, expires_at, spent: 0 },
  ]);
  return secret;
}

/** Drops what has expired, and ends the grants that are left with no way in, so that the list of tokens is true. */
export async function sweep({ sql }: Session): Promise<void> {
  const now = Date.now();
  await sql.deleteFrom("grant_secrets").where("expires_at", "<=", now).execute();
  const usable = sql.selectFrom("grant_secrets").select("hash").where("spent", "=", 0);
  await sql
    .updateTable("tokens")
    .set({ revoked_at: now })
    .where("client", "is not", null)
    .where("revoked_at", "is", null)
    .where((eb) => eb.not(eb.exists(usable.where("token_id", "=", eb.ref("tokens.id")))))
    .execute();
}
