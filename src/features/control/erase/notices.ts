// What an erase tells its caller beside the report.
import { count, quoted, some } from "../../../base/text.ts";
import { isUsers } from "../../../base/users.ts";
import type { OpContext } from "../../../ops/define.ts";
import type { Trace } from "./traces.ts";

export const MOST_LISTED = 100;

interface Remains {
  /** What stands for the words in names. */
  standIns: string[];
  spellings: string[];
  /** Whether allProjects would erase more. */
  mayWiden: boolean;
  renamedUser: boolean;
}

export function noteRemains(
  { graph, notice }: OpContext,
  { remaining, left }: { remaining: string[]; left: Trace[] },
  { standIns, spellings, mayWiden, renamedUser }: Remains,
): void {
  if (remaining.length > MOST_LISTED) notice(`Of ${remaining.length} records that remain, ${MOST_LISTED} are listed.`);
  if (standIns.length > 0) notice(`In names, the words now read ${some(standIns)}.`);
  if (mayWiden && left.some(({ project }) => project !== undefined && project !== graph.scope.project))
    notice("To erase the words in other projects too, add --all-projects.");
  if (spellings.length > 0)
    notice(
      `In another case, with other accents or inside a longer word, it may be another word, so it stays. What is left is spelled ${some(spellings.map(quoted), 20)}. Erase those that you mean with --words, or the records by id.`,
    );
  if (left.some(({ table, columns }) => table === "projects" && columns.includes("name")))
    notice("A project's name has the text. Change it with `cairn project rename`, then erase again.");
  if (renamedUser)
    notice("A user whose name has changed finds their private project again once it is renamed to members/NEW_NAME.");
}

export function noteUnsearched(
  { graph, caller, notice }: OpContext,
  { users, wholeStore }: { users: number; wholeStore: boolean },
): void {
  if (users > 0)
    notice(`The projects of ${count(users, "user")} were not searched. To erase words there too, add --all-projects.`);
  if (isUsers(graph.scope.project))
    notice("Only this user's project was searched. For every user's, give --all-projects and no user's project.");
  else if (caller.projects) notice("Only the projects that this token is for were searched.");
  else if (!wholeStore)
    notice(
      "The private projects of members and of an app's users, and the list of tokens, were not searched. The console's owner can erase there.",
    );
}
