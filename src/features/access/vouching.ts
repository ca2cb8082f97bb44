// Whoever makes a token sees its secret, so making one must not be a way into another member's private project.
import { foldCase, quoted } from "../../base/text.ts";
import type { Session } from "../../db/database.ts";
import { findProject } from "../../graph/projects.ts";
import type { OpContext } from "../../ops/define.ts";
import { holdsStore, MEMBERS } from "../../ops/project-access.ts";
import type { Token } from "./tables.ts";

const spelling = (user: string): string => foldCase(user.normalize("NFKC").trim());

/**
 * The store's owner speaks for every user, and so does a token that they made for no user, which is nobody's but theirs.
 * A member speaks for themselves, and for a newcomer: one who has no private project, and no token from anyone else.
 */
export async function vouchFor(
  session: Session,
  user: string,
  { caller, notice }: OpContext,
): Promise<Pick<Token, "maker" | "vouched">> {
  const { member } = caller;
  const tokens = await session.sql.selectFrom("tokens").selectAll().execute();
  const alike = tokens.find(({ user_name }) => spelling(user_name) === spelling(user));
  const theirs = tokens.filter(({ user_name, vouched }) => vouched && user_name === user);
  if (alike && !tokens.some(({ user_name }) => user_name === user))
    notice(`There is a user ${quoted(alike.user_name)} too. ${quoted(user)} is another, with another private project.`);

  const isDeputy = tokens.some(({ id, user_name, maker }) => id === member && user_name === id && maker === null);
  if (holdsStore(caller) || isDeputy) return { maker: null, vouched: 1 };

  const project = await findProject(session, MEMBERS + user);
  const isNewcomer = (!project || project.old_name === 1) && theirs.every(({ maker }) => maker === member);
  const vouched = member !== undefined && (user === member || isNewcomer);
  if (!vouched)
    notice(
      `This token does not open the private project of ${quoted(user)}. For one that does, the store's owner runs \`cairn token create\` where the database is, or uses the console.`,
    );
  return { maker: caller.user ?? caller.client, vouched: Number(vouched) };
}
