// Which member of a team is calling, and which one wrote a change. A laptop's store names nobody, and keeps that
// history when it moves to a server, so its writes are put down to whoever brought them.
import { byId, distinct } from "../../base/lists.ts";
import { isUsersProject } from "../../base/users.ts";
import type { Session } from "../../db/database.ts";
import { changesById } from "../../graph/journal.ts";
import { privateTo } from "../../graph/projects.ts";
import type { Change } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";

/** The journal's name for the console's session. */
const CONSOLE = "owner";
/** And for a token that was made without a user. */
const TOKEN_ID = /^t[\da-f]{10}$/;

type User = string | null | undefined;

/** Whether it is the store's owner, at the database or in the console. */
export const isAtStore = (user: User): boolean => (user ?? CONSOLE) === CONSOLE;
export const namedUser = (user: User): string | undefined =>
  !user || isAtStore(user) || TOKEN_ID.test(user) ? undefined : user;

/**
 * The name that the store's owner goes by: the first that a token had, if they gave that user the owner's role. Revoked
 * tokens count, so that it never passes to the next member.
 */
export async function founderOf(session: Session): Promise<string | undefined> {
  const tokens = await session.sql
    .selectFrom("tokens")
    .select(["user_name", "role", "maker"])
    .where("client", "is", null)
    .orderBy("created_at")
    .execute();
  const first = tokens.find(({ user_name }) => namedUser(user_name))?.user_name;
  const owns = tokens.some(({ user_name, role, maker }) => user_name === first && role === "owner" && maker === null);
  return owns ? first : undefined;
}

/** Asks once for each transaction. */
function once<T>(ask: (view: View) => Promise<T>): (view: View) => Promise<T> {
  const answers = new WeakMap<View, Promise<T>>();
  return (view) => {
    const answer = answers.get(view) ?? ask(view);
    answers.set(view, answer);
    return answer;
  };
}

const founder = once((view) => founderOf(view.session));

/** The import that brought the project here with its history, if no member had written in that. */
const arrival = once(async (view): Promise<Change | undefined> => {
  const first = await view.session.sql
    .selectFrom("changes")
    .selectAll()
    .where("project_id", "=", view.project.id)
    .where("user_name", "!=", CONSOLE)
    .orderBy("id")
    .limit(1)
    .executeTakeFirst();
  return first?.restores ? first : undefined;
});

/** The caller. A private project has one person, whoever calls. So has that of an app's user, who is no member. */
export async function memberOf(view: View): Promise<string | undefined> {
  if (isUsersProject(view.project)) return undefined;
  return privateTo(view.project) ?? (isAtStore(view.user) ? founder(view) : namedUser(view.user));
}

/** The member behind each change, by its id. */
export async function membersBehind(view: View, ids: readonly (number | undefined)[]): Promise<Map<number, string>> {
  const members = new Map<number, string>();
  if (isUsersProject(view.project)) return members;
  // With nobody to tell apart, the search for an arrival would read the whole journal for nothing.
  const isTeam = async (): Promise<boolean> => !isAtStore(view.user) || (await founder(view)) !== undefined;
  for (const [id, { user_name }] of byId(await changesById(view, distinct(ids)))) {
    let member = privateTo(view.project) ?? namedUser(user_name);
    if (member === undefined && isAtStore(user_name) && (await isTeam())) {
      const brought = await arrival(view);
      member = (brought && id < brought.id ? namedUser(brought.user_name) : undefined) ?? (await founder(view));
    }
    if (member !== undefined) members.set(id, member);
  }
  return members;
}

/** Stands for a writer who has no name, and is not the caller. */
export const SOMEBODY = "another user";

/** Of the rows that somebody other than the caller first stored, who that was, by the row's id. */
export async function storedByOthers(
  view: View,
  table: "entities" | "passages",
  ids: readonly number[],
): Promise<Map<number, string>> {
  if (ids.length === 0) return new Map();
  const rows = view.versions(table as "entities").clearSelect();
  const versions = await rows.select(["id", "added_in"]).where("id", "in", ids).execute();
  const first = [...byId(versions.sort((a, b) => b.added_in - a.added_in)).values()];
  const members = await membersBehind(
    view,
    first.map(({ added_in }) => added_in),
  );
  const caller = await memberOf(view);
  const others = first.filter(({ added_in }) => members.get(added_in) !== caller);
  return new Map(others.map(({ id, added_in }) => [id, members.get(added_in) ?? SOMEBODY]));
}

/** Of entities with a name that says nothing of whose they are, those that are another's. With no team, none is. */
export async function madeByOthers(view: View, ids: readonly number[]): Promise<Map<number, string>> {
  if (ids.length === 0 || (isAtStore(view.user) && (await memberOf(view)) === undefined)) return new Map();
  return storedByOthers(view, "entities", ids);
}
