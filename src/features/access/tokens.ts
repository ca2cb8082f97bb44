import { randomBytes } from "node:crypto";
import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { moment } from "../../base/time.ts";
import { ALL_USERS, isUsers, isUsersProject } from "../../base/users.ts";
import type { Session } from "../../db/database.ts";
import { ensureProject, findProject, lockProjectList } from "../../graph/projects.ts";
import { founderOf } from "../../knowledge/entities/members.ts";
import { forbidden } from "../../ops/access.ts";
import { defineOp, filled, limited, ROLES } from "../../ops/define.ts";
import { hasToken, ME, requireWellNamed } from "../../ops/project-access.ts";
import { hashOf } from "./authenticate.ts";
import { findNameable, projectName } from "./projects.ts";
import { projectsOf, type Token } from "./tables.ts";
import { vouchFor } from "./vouching.ts";

const shownToken = z.object({
  id: z.string(),
  user: z.string(),
  role: z.enum(ROLES),
  projects: z.array(z.string()).optional().describe("Absent if it is for every project"),
  client: z.string().optional().describe("The connector, if this is an OAuth grant"),
  approvedBy: z.string().optional().describe("The token that approved the grant, and with which it ends"),
  me: z.boolean().optional().describe("Whether the grant opens its user's private project"),
  createdAt: z.string(),
  revokedAt: z.string().optional(),
});
export type ShownToken = z.output<typeof shownToken>;

export function show(token: Token): ShownToken {
  const { id, user_name, role, created_at, revoked_at, client, approved_by, vouched } = token;
  const revokedAt = revoked_at === null ? undefined : moment(revoked_at).text;
  const grant = client === null ? {} : { client, approvedBy: approved_by ?? undefined, me: vouched === 1 };
  return {
    id,
    user: user_name,
    role,
    projects: projectsOf(token)?.concat(token.all_users ? ALL_USERS : []),
    ...grant,
    createdAt: moment(created_at).text,
    revokedAt,
  };
}

/** A secret, and the part of its row that every new token has. */
export function newToken(): { secret: string; row: Pick<Token, "id" | "hash" | "created_at" | "revoked_at"> } {
  const secret = `cairn_${randomBytes(32).toString("base64url")}`;
  const id = `t${randomBytes(5).toString("hex")}`;
  return { secret, row: { id, hash: hashOf(secret), created_at: Date.now(), revoked_at: null } };
}

/** Held by whatever approves, renews or revokes. The project list's lock comes first. */
export const lockTokens = (session: Session): Promise<void> => session.lock("tokens");

/** Revokes a token and the grants that it approved. */
export async function revokeToken(session: Session, id: string): Promise<Token[]> {
  await lockTokens(session);
  return session.sql
    .updateTable("tokens")
    .set({ revoked_at: Date.now() })
    .where((eb) => eb.or([eb("id", "=", id), eb("approved_by", "=", id)]))
    .where("revoked_at", "is", null)
    .returningAll()
    .execute();
}

export const tokenCreate = defineOp({
  name: "token_create",
  unmasked: true,
  summary: "Make a token for HTTP callers. It is shown once, and from then on every caller needs one.",
  access: "owner",
  storeWide: true,
  cli: {
    command: "token create",
    bare: true,
    examples: [
      "--role agent --user mira --projects billing,search",
      "--role agent --projects 'users/*'",
      "--role owner",
    ],
  },
  input: z.object({
    role: z.enum(ROLES).describe("A reader reads, an agent also writes, and an owner also manages"),
    user: filled(limited("name"))
      .optional()
      .describe("Whom the journal names for its writes, and whose private project is `me`. Default: the token's id"),
    projects: z
      .array(projectName)
      .min(1)
      .optional()
      .describe(
        "The only projects it may use besides `me`, created if missing. `users/*` is every user of an app. Default: all but those",
      ),
  }),
  output: shownToken.extend({ token: z.string() }),

  async run({ role, user, projects }, context) {
    const { runtime, notice } = context;
    const { secret, row } = newToken();
    const { id } = row;
    const made = await runtime.db.write(async (session) => {
      await lockProjectList(session);
      const named = projects && distinct(projects).filter((name) => name !== ALL_USERS);
      const allUsers = projects?.includes(ALL_USERS) ?? false;
      let opensUsers = allUsers;
      for (const name of (named ?? []).filter((one) => one !== ME)) {
        const found = await (isUsers(name) ? findProject : findNameable)(session, name);
        opensUsers ||= isUsersProject(found ?? { name });
        if (found) continue;
        requireWellNamed(name);
        if (isUsers(name)) continue;
        await ensureProject(session, name);
        notice(`There was no project ${quoted(name)}, so it was created, empty.`);
      }
      const token: Token = {
        ...row,
        user_name: user ?? id,
        role,
        projects: named ? JSON.stringify(named) : null,
        all_users: Number(allUsers),
        client: null,
        approved_by: null,
        ...(await vouchFor(session, user ?? id, context)),
      };
      if (opensUsers && hasToken(context.caller) && token.maker !== null)
        throw forbidden(
          "No token was made: a member cannot give out the projects of an app's users.",
          "The store's owner runs `cairn token create` where the database is, or uses the console.",
        );
      const before = await founderOf(session);
      await session.insert("tokens", [token]);
      const isUsed = await session.sql
        .selectFrom("projects")
        .select("id")
        .where("counter", ">", 0)
        .limit(1)
        .executeTakeFirst();
      if (isUsed && before !== (await founderOf(session)))
        notice(
          `${quoted(token.user_name)} is this store's first user, so the "User", hand-offs and chats stored without a token are theirs.`,
        );
      return show(token);
    });
    if (made.id === id) return { ...made, token: secret };
    throw new CairnError("token_already_made", {
      kind: "conflict",
      message: `An earlier try of this request made token ${made.id}, whose secret is not kept.`,
      fix: "If its reply never came, revoke it and make another.",
    });
  },

  text: ({ token }) => token,
});

export const tokenList = defineOp({
  name: "token_list",
  summary: "List tokens and connectors' grants, without their secrets.",
  access: "owner",
  storeWide: true,
  idempotent: true,
  cli: { command: "token list", examples: [""] },
  input: z.object({}),
  output: z.object({ tokens: z.array(shownToken) }),
  run: (_, { runtime }) =>
    runtime.db.read(async ({ sql }) => ({
      tokens: (await sql.selectFrom("tokens").selectAll().orderBy("created_at").execute()).map(show),
    })),
  text: ({ tokens }) =>
    tokens
      .map(({ id, user, role, projects, client, me, createdAt, revokedAt }) => {
        const scope = projects ? projects.join(", ") || "no project" : "all projects";
        return `[${id}] ${user}${client ? ` through ${quoted(client)}` : ""}, ${role}, ${scope}${me && !projects?.includes(ME) ? `, and ${ME}` : ""} (made ${createdAt}${revokedAt ? `; revoked ${revokedAt}` : ""})`;
      })
      .join("\n") || "No tokens.",
});

export const tokenRevoke = defineOp({
  name: "token_revoke",
  summary: "Stop a token or a grant from working, at once and for good.",
  access: "owner",
  storeWide: true,
  destructive: true,
  idempotent: true,
  cli: { command: "token revoke", args: ["id"], examples: ["t3f9a61c07e"] },
  input: z.object({ id: z.string().describe("The token's id, as the list gives it, or the token itself") }),
  output: shownToken,

  run: ({ id }, { runtime, notice }) =>
    runtime.db.write(async (session) => {
      const token = await session.sql
        .selectFrom("tokens")
        .selectAll()
        .where((eb) => eb.or([eb("id", "=", id), eb("hash", "=", hashOf(id))]))
        .executeTakeFirst();
      if (token) {
        const revoked = await revokeToken(session, token.id);
        const grants = revoked.filter(({ approved_by }) => approved_by === token.id).map(({ id }) => id);
        if (grants.length > 0) notice(`The grants that it approved ended with it: ${grants.join(", ")}.`);
        return show(revoked.find(({ id }) => id === token.id) ?? token);
      }
      throw new CairnError("unknown_token", {
        kind: "not_found",
        message: "There is no such token.",
        fix: "For the ids, run `cairn token list`.",
      });
    }),

  text: ({ id, user }) => `Revoked ${id} (${user}).`,
});
