import { digest } from "../../../../base/text.ts";
import { isUsers, USERS } from "../../../../base/users.ts";
import { isMembers, MEMBERS } from "../../../../ops/project-access.ts";

/** Of the project in which an import with history gathers its rows. For a private target, it is no token's to read. */
export const draftName = (sha256: string, target: string): string =>
  `${isMembers(target) ? MEMBERS : isUsers(target) ? `${USERS}%` : ""}importing-${digest(`${sha256} ${target}`, 10)}`;

export const isDraft = ({ name }: { name: string }): boolean =>
  /^(?:members\/|users\/%)?importing-[\w-]{10}$/.test(name);
