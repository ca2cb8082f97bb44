import { defineTable, integer, name, nameOfProject, opaque, type RowOf, type RowsOf } from "../../db/table.ts";
import type { Role } from "../../ops/define.ts";

const tokens = defineTable({
  name: "tokens",
  holds: "store",
  columns: {
    id: opaque(),
    /** Of the secret, which is not kept. It is 256 random bits, so one round of SHA-256 is enough. */
    hash: opaque().unique(),
    user_name: name(),
    role: opaque<Role>(),
    /** A list of names, or null for every project. */
    projects: nameOfProject().json().nullable(),
    /** 1 if it is also for every user's project. In the list, `users/*` would be an older project of that name. */
    all_users: integer().default(0),
    created_at: integer(),
    revoked_at: integer().nullable(),
    /** The member whose token made it. Null if the store's owner did. */
    maker: name().nullable(),
    /** 0 if its maker could not speak for its user. It then opens no private project. */
    vouched: integer().default(1),
    /** The connector's name, if this is an OAuth grant. Its secrets are then in `grant_secrets`, and `hash` opens nothing. */
    client: name().nullable(),
    /** The token that approved the grant, and with which it is revoked. Null if the owner's session did. */
    approved_by: opaque().nullable(),
  },
  key: ["id"],
});
export type Token = RowOf<typeof tokens.columns>;

/** They stay out of backups, so that a restore cannot revive one that was spent. */
const grantSecrets = defineTable({
  name: "grant_secrets",
  holds: "session",
  columns: {
    hash: opaque(),
    kind: opaque<"code" | "access" | "refresh">(),
    token_id: opaque(),
    /** The public URL of the servers that take it. */
    issuer: opaque(),
    client_hash: opaque(),
    expires_at: integer(),
    /** A spent one is kept until it expires, so that its reuse is noticed. */
    spent: integer(),
    /** Of a code. */
    challenge: opaque().nullable(),
    redirect_uri: opaque().nullable(),
  },
  key: ["hash"],
  indexes: { grant_secrets_by_token: "(token_id, kind, expires_at)", grant_secrets_by_expiry: "(expires_at)" },
});
export type GrantSecret = RowOf<typeof grantSecrets.columns>;

export const GRANT_PREFIX = "cairn.grant.";

/** A one-time code, or the owner's session that one was traded for. */
const signIns = defineTable({
  name: "sign_ins",
  holds: "session",
  columns: { hash: opaque(), kind: opaque<"code" | "session">(), expires_at: integer() },
  key: ["hash"],
});
export type SignIn = RowOf<typeof signIns.columns>;

export const SESSION_PREFIX = "cairn.session.";

/** Where `cairn console` may find a server. */
const servers = defineTable({
  name: "servers",
  holds: "session",
  columns: { id: opaque(), place: opaque(), url: opaque(), started_at: integer() },
  key: ["id"],
});
export type KnownServer = RowOf<typeof servers.columns>;

export const accessDdl = `ALTER TABLE tokens ADD COLUMN maker TEXT;
  ALTER TABLE tokens ADD COLUMN vouched INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE tokens ADD COLUMN all_users INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE tokens ADD COLUMN client TEXT;
  ALTER TABLE tokens ADD COLUMN approved_by TEXT;
  CREATE TABLE grant_secrets (hash TEXT NOT NULL, kind TEXT NOT NULL, token_id TEXT NOT NULL, issuer TEXT NOT NULL,
    client_hash TEXT NOT NULL, expires_at INTEGER NOT NULL, spent INTEGER NOT NULL, challenge TEXT, redirect_uri TEXT,
    PRIMARY KEY (hash));
  CREATE INDEX grant_secrets_by_token ON grant_secrets (token_id, kind, expires_at);
  CREATE INDEX grant_secrets_by_expiry ON grant_secrets (expires_at);`;

export const accessTables = [tokens, grantSecrets, signIns, servers];

declare module "../../db/database.ts" {
  interface Tables extends RowsOf<typeof accessTables> {}
}

export function projectsOf({ projects }: Token): string[] | undefined {
  return projects === null ? undefined : (JSON.parse(projects) as string[]);
}
