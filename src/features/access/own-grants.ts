// The grants that a person approved, which they may list and revoke whatever their role.
import { CairnError } from "../../base/errors.ts";
import type { Database, Session } from "../../db/database.ts";
import type { Principal } from "./authenticate.ts";
import type { Token } from "./tables.ts";
import { revokeToken, type ShownToken, show } from "./tokens.ts";

/** A member's are those approved with any of their tokens. A connector has none, although it acts for a member. */
async function approvedBy({ sql }: Session, { id, member, client }: Principal): Promise<Token[]> {
  if (client !== undefined) return [];
  const tokens = sql.selectFrom("tokens").select("id");
  const own =
    member === undefined
      ? tokens.where("id", "=", id)
      : tokens.where("user_name", "=", member).where("vouched", "=", 1);
  return sql
    .selectFrom("tokens")
    .selectAll()
    .where("approved_by", "in", own)
    .where("revoked_at", "is", null)
    .orderBy("created_at")
    .execute();
}

export async function listOwnGrants(db: Database, person: Principal): Promise<ShownToken[]> {
  return (await db.read((session) => approvedBy(session, person))).map(show);
}

export async function revokeOwnGrant(db: Database, person: Principal, id: string): Promise<void> {
  if ((await listOwnGrants(db, person)).some((grant) => grant.id === id)) {
    await db.write((session) => revokeToken(session, id));
    return;
  }
  throw new CairnError("unknown_token", {
    kind: "not_found",
    message: "You have no such grant.",
    fix: "It may have been revoked already. List them again.",
  });
}
