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
    created_at: integer(),
    revoked_at: integer().nullable(),
    /** The member whose token made it. Null if the store's owner did. */
    maker: name().nullable(),
    /** 0 if its maker could not speak for its user. It then opens no private project. */
    vouched: integer().default(1),
  },
  key: ["id"],
});
export type Token = RowOf<typeof tokens.columns>;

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

export const makersDdl = `ALTER TABLE tokens ADD COLUMN maker TEXT;
  ALTER TABLE tokens ADD COLUMN vouched INTEGER NOT NULL DEFAULT 1;`;

export const accessTables = [tokens, signIns, servers];

declare module "../../db/database.ts" {
  interface Tables extends RowsOf<typeof accessTables> {}
}

export function projectsOf({ projects }: Token): string[] | undefined {
  return projects === null ? undefined : (JSON.parse(projects) as string[]);
}
