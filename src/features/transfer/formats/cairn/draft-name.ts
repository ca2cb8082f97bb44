import { digest } from "../../../../base/text.ts";
import { draftsOf, isUsers, USERS } from "../../../../base/users.ts";
import { isMembers, MEMBERS } from "../../../../ops/project-access.ts";

/** Of the project in which an import with history gathers its rows. For a private target, it is no token's to read. */
export const draftName = (sha256: string, target: string): string =>
  (isUsers(target) ? USERS + draftsOf(target) : `${isMembers(target) ? MEMBERS : ""}importing-`) +
  digest(`${sha256} ${target}`, 10);

export const isDraft = ({ name }: { name: string }): boolean =>
  /^(?:(?:members\/)?importing|users\/%importing-[\w-]{22})-[\w-]{10}$/.test(name);
