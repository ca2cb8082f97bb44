import { CairnError } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { HOOK_CLIENTS, HOOKS } from "../hooks/clients.ts";
import { entriesIn, OWN_NAME, profileOf, type ServerEntry, startsCairn } from "./entries.ts";
import { Draft } from "./files/draft.ts";
import { backupsOf } from "./files/save.ts";
import type { KeyPath } from "./files/syntax.ts";
import { removeHooks } from "./hook-entries.ts";
import type { ClientPlan } from "./plan.ts";
import { recognise } from "./swap/replaced.ts";
import { swappedBack } from "./swap/swap.ts";

/** A file's backups, newest first, less any that has been damaged. */
export function earlierVersions(plan: ClientPlan, draft: Draft): Draft[] {
  return backupsOf(plan.backupStem(draft))
    .reverse()
    .flatMap((backup) => {
      try {
        return [new Draft(draft.file, backup)];
      } catch (error) {
        if (error instanceof CairnError) return [];
        throw error;
      }
    });
}

const sizeOf = (value: unknown): number | undefined =>
  value && typeof value === "object" ? Object.keys(value).length : undefined;

/** Takes out a list or object that is now empty, unless the user had it so before. */
function prune(plan: ClientPlan, draft: Draft, path: KeyPath): void {
  if (sizeOf(draft.at(path)) !== 0 || earlierVersions(plan, draft).some((old) => sizeOf(old.at(path)) === 0)) return;
  draft.set(path, undefined);
}

function swapBack(plan: ClientPlan, entry: ServerEntry): boolean {
  const { client, servers, run } = plan;
  for (const earlier of earlierVersions(plan, servers)) {
    const then = entriesIn(earlier, client, run.scope, run.place).find(
      ({ path }) => String(path) === String(entry.path),
    );
    const old = then && recognise(then, client, run.place);
    if (!old) continue;
    servers.set(entry.path, swappedBack(entry.fields, old), earlier);
    plan.afterwards.push(
      `${quoted(entry.name)} is ${old.original.title} again, with its store as it was at the swap. What was written since is still in Cairn: see cairn export --help.`,
    );
    return true;
  }
  return false;
}

function removeServers(plan: ClientPlan): void {
  const { servers, client } = plan;
  for (const entry of plan.entries.filter(startsCairn)) {
    if (profileOf(entry) && swapBack(plan, entry)) continue;
    if (entry.name === OWN_NAME && entry.path.length === 2) {
      servers.set(entry.path, undefined);
      prune(plan, servers, [client.key]);
      continue;
    }
    const why = profileOf(entry)
      ? "no backup has the server that it replaces. To go back, give it that server's command and args"
      : "setup did not add it. Take it out by hand";
    plan.notes.push(`${quoted(entry.name)} in ${servers.file} still starts Cairn, as ${why}.`);
  }
}

/** Plans taking out what setup added, and putting back what it swapped. */
export function planRemoval(plan: ClientPlan, { hooks }: { hooks: boolean }): void {
  removeServers(plan);
  const file = hooks ? plan.hooks() : undefined;
  const lists = file ? removeHooks(file.draft, file.name, HOOKS) : [];
  if (!file || lists.length === 0) return;
  const { draft, name } = file;
  for (const path of [...lists, ["hooks"]]) prune(plan, draft, path);
  const required = Object.keys(HOOK_CLIENTS[name].required ?? {});
  const isUsers = earlierVersions(plan, draft).some((old) => !old.isBlank && old.at(["hooks"]) === undefined);
  if (!isUsers && sizeOf(draft.at([])) === required.length) for (const key of required) draft.set([key], undefined);
}
