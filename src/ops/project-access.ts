// Who may use which project, and which one a name means to a caller.

import { type CairnError, invalid } from "../base/errors.ts";
import { quoted, some } from "../base/text.ts";
import { ALL_USERS, isUsers, isUsersProject, namesUser, projectOfUser, USERS } from "../base/users.ts";
import type { Database } from "../db/database.ts";
import type { NamedProject } from "../graph/graph.ts";
import { ordinaryProjects } from "../graph/project-lists.ts";
import { findProject, MEMBERS } from "../graph/projects.ts";
import { PERSONAL } from "../settings/settings.ts";
import { forbidden } from "./access.ts";
import type { Caller } from "./define.ts";

export const ME = "me";
export { MEMBERS };

export const isMembers = (name: string): boolean => name.startsWith(MEMBERS);

export type Rights = Pick<Caller, "credential" | "member" | "projects" | "allUsers" | "confined">;

/** Names that have a rule of their own, in place of the caller's list of projects. */
interface Reserved {
  covers(name: string): boolean;
  opensTo(caller: Rights, name: string): boolean;
}

const RESERVED: readonly Reserved[] = [
  {
    covers: isMembers,
    opensTo: (caller, name) => name === ownProject(caller) || (holdsStore(caller) && isListed(caller, name)),
  },
  {
    covers: isUsers,
    opensTo: (caller, name) => caller.allUsers || (caller.projects?.includes(name) ?? !hasToken(caller)),
  },
  // A replaced server's graph may have this name. It must not stand in for a member's own.
  { covers: (name) => name === ME, opensTo: (caller, name) => !hasToken(caller) && isListed(caller, name) },
];

export const holdsStore = ({ credential = "store" }: Rights): boolean => credential === "store";
export const hasToken = ({ credential }: Rights): boolean => credential === "token";
const isListed = ({ projects }: Rights, name: string): boolean => projects?.includes(name) ?? true;
const ruleFor = ({ name, old_name }: NamedProject): Reserved | undefined =>
  old_name ? undefined : RESERVED.find(({ covers }) => covers(name));

export const isReserved = (project: NamedProject): boolean => ruleFor(project) !== undefined;

/** The name of the caller's private project, if it has one. */
export function ownProject(caller: Rights): string | undefined {
  if (!hasToken(caller)) return PERSONAL;
  return caller.member === undefined ? undefined : MEMBERS + caller.member;
}

export function mayUse(caller: Rights, project: NamedProject): boolean {
  return ruleFor(project)?.opensTo(caller, project.name) ?? isListed(caller, project.name);
}

/** Only a reserved name needs the store to say whose it is. */
async function lookUp(db: Database, name: string): Promise<NamedProject & { id?: number }> {
  return (isReserved({ name }) && (await db.read((session) => findProject(session, name)))) || { name };
}

/** The caller's private project, unless an older, shared one has its name. */
export async function usableOwnProject(db: Database, caller: Rights): Promise<string | undefined> {
  const name = ownProject(caller);
  if (name === undefined) return undefined;
  const project = await lookUp(db, name);
  return !project.old_name && mayUse(caller, project) ? name : undefined;
}

/**
 * The default project or, for a caller who may not use that, the first that they may. What was meant to be private must not
 * go to a shared project instead, so a member's own is never swapped, nor is a reserved name that the caller has `chosen`.
 */
export async function defaultProjectOf(db: Database, caller: Rights, name: string, chosen: boolean): Promise<string> {
  if (isListed(caller, name) || (chosen && isReserved({ name }))) return name;
  const isOwn = caller.member !== undefined && [ME, ownProject(caller)].includes(name);
  return isOwn && isReserved(await lookUp(db, name)) ? name : (caller.projects?.[0] ?? name);
}

/** The project that a caller means by a name. A refusal is the same whether that exists or not. */
export async function reachProject(db: Database, caller: Rights, name: string): Promise<string> {
  const project = await lookUp(db, name);
  if (project.id === undefined) requireWellNamed(name);
  if (mayUse(caller, project) && (name !== ME || project.id !== undefined)) return name;
  if (name !== ME) throw refusal(caller, project);
  const own = await usableOwnProject(db, caller);
  if (own !== undefined) return own;
  throw await noOwnProject(db, caller);
}

/** In a user's project, a caller is kept to that one, so that nothing in a reply can tell of another. */
export const within = (caller: Caller, project: string): Caller =>
  isUsers(project) ? { ...caller, projects: [project], allUsers: false, member: undefined } : caller;

/** A second spelling of an id would give its user a second memory. */
export function requireWellNamed(name: string): void {
  if (!isUsers(name) || namesUser(name)) return;
  const id = name.slice(USERS.length);
  throw invalid(
    `Nothing was done: ${quoted(name)} is not the name of a user's project.`,
    id
      ? `For the user whose id is ${quoted(id)}, name ${quoted(projectOfUser(id))}.`
      : `Put the user's id after "${USERS}".`,
  );
}

/** For what an agent may do to the whole of a user's project, and to no other. */
export function requireUsersProject(project: NamedProject, operation: string, otherwise: string): void {
  if (isUsersProject(project)) return;
  const what = isUsers(project.name) ? "is from before such names were users', and others may share it" : "is none";
  throw forbidden(
    `Nothing was done: ${operation} is only for the project of an app's user, and ${quoted(project.name)} ${what}.`,
    `Name "${USERS}" and the user's id as project. ${otherwise}`,
  );
}

/** For whatever gives a project its name. */
export function refuseReserved(name: string): void {
  if (!isReserved({ name })) return;
  if (isUsers(name))
    throw invalid(
      `Nothing was changed: ${quoted(name)} is a name for the project of an app's user, which its first write makes.`,
      `Just write to it, or choose a name that does not begin with "${USERS}".`,
    );
  throw invalid(
    `Nothing was changed: ${quoted(name)} is a name for a member's private project, which that member's first write makes.`,
    `Choose a name that is not "${ME}" and does not begin with "${MEMBERS}".`,
  );
}

async function noOwnProject(db: Database, caller: Rights): Promise<CairnError> {
  const name = ownProject(caller);
  if (name === PERSONAL) return refusal(caller, { name });
  if (name === undefined) {
    const all = await db.read((session) => ordinaryProjects(session, caller.projects));
    const shared = all.filter((project) => mayUse(caller, project)).map((project) => quoted(project.name));
    return forbidden(
      `This token was given no private project, so it cannot use "${ME}". Its projects, which others can read: ${some(shared, 50) || "none yet"}.`,
      "Call again with one of those as project. For a private one, ask for a token that has it, or connect again and tick it.",
    );
  }
  return forbidden(
    `You have no private project yet: its name, ${quoted(name)}, belongs to an older project that others can read.`,
    "Ask the owner to give that one another name, with `cairn project rename`.",
  );
}

function refusal(caller: Rights, project: NamedProject): CairnError {
  const name = quoted(project.name);
  if (isUsers(project.name) && hasToken(caller) && !caller.allUsers)
    return forbidden(
      `This token is not for project ${name}.`,
      `Ask the owner for one that names it, or that was made with --projects '${ALL_USERS}'.`,
    );
  if (isReserved(project) && !isUsers(project.name) && !holdsStore(caller))
    return forbidden(
      `This token is not for project ${name}: such a project is private.`,
      `For your own, name "${ME}".`,
    );
  const own = some([...(caller.projects ?? []), ...(caller.allUsers ? [ALL_USERS] : [])].map(quoted), 50) || "none";
  if (caller.confined)
    return forbidden(
      `An agent here may not use project ${name}. Its projects: ${own}.`,
      "Name one of those. The owner can add others to the agentProjects setting or, on the command line, add --as-owner.",
    );
  return forbidden(
    `This token is not for project ${name}. Its projects: ${own}.`,
    "Name one of those, or ask the owner for another token.",
  );
}
