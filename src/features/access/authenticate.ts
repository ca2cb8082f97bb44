import { CairnError } from "../../base/errors.ts";
import { digest } from "../../base/text.ts";
import type { Database, Session } from "../../db/database.ts";
import type { Caller } from "../../ops/define.ts";
import { GRANT_PREFIX, type GrantSecret, projectsOf, SESSION_PREFIX, type Token } from "./tables.ts";

/**
 * Who is calling, as far as their credentials say. Here `credential` defaults to `token`. An OAuth grant leaves it so, and
 * has a `member` only if the person ticked `me`: the `member` of the principal that approved it, never just its `user`.
 */
export interface Principal extends Pick<Caller, "user" | "role" | "projects" | "allUsers" | "credential" | "member"> {
  /** The token's or session's id, or `anonymous`. */
  id: string;
  /** For an OAuth grant, the connector's name as the person approved it. */
  client?: string;
}

export const ANONYMOUS: Principal = { id: "anonymous", role: "agent", credential: "none" };

export const hashOf = (secret: string): string => digest(secret, 43);

export function unauthenticated(message: string, fix: string): CairnError {
  return new CairnError("unauthenticated", { kind: "unauthenticated", message, fix });
}

/** Revoked tokens count, so that revoking the last one does not open the door again. */
export async function tokensExist(db: Database): Promise<boolean> {
  return (await db.read(({ sql }) => sql.selectFrom("tokens").select("id").limit(1).execute())).length > 0;
}

/** Read from the database on every request, so that revoking a token takes effect at once on every server. */
export async function authenticate(
  db: Database,
  secret: string | undefined,
  { local, publicUrl }: { local: boolean; publicUrl?: string },
): Promise<Principal> {
  if (secret === undefined) {
    if (local && !publicUrl && !(await tokensExist(db))) return ANONYMOUS;
    throw unauthenticated(
      "This server needs a token.",
      "Send the header `Authorization: Bearer TOKEN`. The owner makes one with `cairn token create --role agent`.",
    );
  }
  if (secret.startsWith(SESSION_PREFIX)) return ownerOf(db, hashOf(secret));
  if (secret.startsWith(GRANT_PREFIX)) {
    const grant = publicUrl ? await db.read((session) => findGrant(session, secret, publicUrl)) : undefined;
    if (grant?.kind === "access") return principalOf(grant.token);
    throw unauthenticated(
      "That access token has expired, was revoked or is not for this server.",
      "Refresh it, or connect again.",
    );
  }
  const token = await db.read(({ sql }) =>
    sql.selectFrom("tokens").selectAll().where("hash", "=", hashOf(secret)).executeTakeFirst(),
  );
  return principalOf(token);
}

/** One of a grant's secrets, with the grant itself. */
export type Grant = GrantSecret & { token: Token };

/** Undefined unless the secret is in date, is for the servers at `issuer`, and belongs to a grant that stands. */
export async function findGrant({ sql }: Session, secret: string, issuer: string): Promise<Grant | undefined> {
  const found = await sql.selectFrom("grant_secrets").selectAll().where("hash", "=", hashOf(secret)).executeTakeFirst();
  if (found?.issuer !== issuer || found.expires_at <= Date.now()) return undefined;
  const token = await sql.selectFrom("tokens").selectAll().where("id", "=", found.token_id).executeTakeFirst();
  return token?.revoked_at === null ? { ...found, token } : undefined;
}

export function principalOf(token: Token | undefined): Principal {
  if (!token || token.revoked_at !== null)
    throw unauthenticated("That token is unknown or revoked.", "Ask the owner for a new one.");
  return {
    credential: "token",
    client: token.client ?? undefined,
    id: token.id,
    user: token.user_name,
    role: token.role,
    projects: projectsOf(token),
    allUsers: token.all_users === 1,
    member: token.vouched ? token.user_name : undefined,
  };
}

async function ownerOf(db: Database, hash: string): Promise<Principal> {
  const found = await db.read(({ sql }) =>
    sql.selectFrom("sign_ins").selectAll().where("hash", "=", hash).executeTakeFirst(),
  );
  if (found?.kind !== "session" || found.expires_at <= Date.now())
    throw unauthenticated("That session has ended.", "To sign in again, run `cairn console`.");
  return { id: `s${digest(hash, 10)}`, user: "owner", role: "owner", credential: "store" };
}
