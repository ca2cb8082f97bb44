import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { App, newConnection, settingsFor } from "../../app.ts";
import { distinct } from "../../base/lists.ts";
import { plainLog } from "../../base/log.ts";
import { shellWord } from "../../base/text.ts";
import { followOp, isWithin, ownFollows } from "../../features/transfer/index.ts";
import { COMMAND } from "../../graph/writers.ts";
import type { Flags } from "../../settings/settings.ts";

/** Where repositories keep their documents and decision records. */
const USUAL = ["docs", "doc", "documentation", "adr", "adrs", "decisions", "architecture/decisions", ".adr", "rfcs"];

function treeAround(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return realpathSync(folder);
  return dirname(folder) === folder ? undefined : treeAround(dirname(folder));
}

/** Offers to follow the documents of the repository around `cwd`, in its project. Gives what to tell the user. */
export async function offerToFollow(
  cwd: string,
  flags: Flags,
  agrees: ((question: string) => Promise<boolean>) | undefined,
): Promise<string[]> {
  const tree = treeAround(cwd);
  if (tree === undefined) return [];
  const there = USUAL.map((name) => join(tree, name)).filter((path) => existsSync(path));
  // A repository's link must not lead the offer out of it.
  const found = distinct(there.map((path) => realpathSync(path))).filter((path) => isWithin(path, tree));
  if (found.length === 0) return [];
  const settings = await settingsFor(flags, process.env);
  const project = settings.project ?? "auto";
  const shown = (path: string): string => shellWord(relative(cwd, path) || ".");
  if (!agrees) {
    const commands = found.map(
      (path) => `cairn follow ${shown(path)} --project ${shellWord(settings.project ?? "auto")}`,
    );
    return [`To keep this repository's documents in its memory, run: ${commands.join(" && ")}`];
  }
  const env = (): NodeJS.ProcessEnv => ({ ...settings.env(), CAIRN_WORKSPACE: tree });
  const told: string[] = [];
  const caller = { client: "cli", connection: COMMAND + newConnection(), role: "owner" } as const;
  await App.using({ ...settings, project, env }, plainLog(settings.log), async (app) => {
    const known = (await ownFollows(app.runtime)).filter((one) => one.project === app.runtime.defaultProject);
    const paths = found.filter((path) => !known.some((one) => isWithin(path, one.path)));
    if (
      paths.length === 0 ||
      !(await agrees(`Keep ${paths.map(shown).join(" and ")} in step with this repository's memory?`))
    )
      return;
    for (const path of paths) told.push((await app.call(followOp, { path }, { caller })).text());
  });
  return told;
}
