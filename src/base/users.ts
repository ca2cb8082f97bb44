// The names of the projects that hold the memory of an app's users. docs/apps.md gives the same rule to REST callers.
import { createHash } from "node:crypto";
import { LIMITS } from "./limits.ts";
import { digest } from "./text.ts";

export const USERS = "users/";
/** In a token's list of projects, every user's. */
export const ALL_USERS = `${USERS}*`;

/** What a name cannot hold, or would mean something in a list of projects. */
const UNFIT = /[%*,\p{Cc}\p{Cs}]|^ | $/gu;
const ESCAPE = /%u([\dA-F]{4})|%([\dA-F]{2})/g;
const HASHED = /^%%[\da-f]{64}$/;

export const isUsers = (name: string): boolean => name.startsWith(USERS);

/** A project from before these names meant anything is an ordinary one. */
export const isUsersProject = ({ name, old_name }: { name: string; old_name?: number }): boolean =>
  isUsers(name) && !old_name;

function escaped(character: string): string {
  const hex = character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0");
  return hex.length > 2 ? `%u${hex}` : `%${hex}`;
}

export const escapeId = (id: string): string => id.replace(UNFIT, escaped);

/** No two ids give one name: nothing is trimmed, folded or normalised. */
export function projectOfUser(id: string): string {
  const name = USERS + escapeId(id);
  if (Buffer.byteLength(name) <= LIMITS.name.most) return name;
  return `${USERS}%%${createHash("sha256").update(name).digest("hex")}`;
}

/** What follows `users/` in the names of the unfinished imports into a user's project. No id gives it. */
export const draftsOf = (project: string): string => `%importing-${digest(project)}-`;

/** Whether some id gives this name. */
export function namesUser(name: string): boolean {
  const rest = name.slice(USERS.length);
  const id = rest.replace(ESCAPE, (_, long, short) => String.fromCharCode(Number.parseInt(long ?? short, 16)));
  return isUsers(name) && id !== "" && (HASHED.test(rest) || projectOfUser(id) === name);
}
