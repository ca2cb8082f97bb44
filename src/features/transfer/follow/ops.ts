import { existsSync, realpathSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { z } from "zod";
import { CairnError, invalid, unreadable } from "../../../base/errors.ts";
import { absolutePath } from "../../../base/paths.ts";
import { shellWord, some } from "../../../base/text.ts";
import { defineOp, filled } from "../../../ops/define.ts";
import { isDocument } from "../documents/kinds.ts";
import { describeImport, summarySchema } from "../import-summary.ts";
import { followsOf, isWithin } from "./follows.ts";
import { isOwn, makeKey, sealOf } from "./machine.ts";
import type { Follow } from "./tables.ts";

/** Whether it is a folder. */
async function checkFollowable(path: string): Promise<boolean> {
  const stats = statSync(path);
  const refuse = (why: string): CairnError =>
    invalid(`Nothing is followed: ${path} ${why}.`, `To read it once, run: cairn import ${shellWord(path)}`);
  if (!stats.isDirectory() && !(stats.isFile() && isDocument(path))) throw refuse("is no note, document or folder");
  if (stats.isDirectory() && (await (await import("../formats/markdown/index.ts")).isVault(path)))
    throw refuse("is a vault that Cairn exported, whose edits change facts");
  if ((await import("../formats/folder/kind.ts")).kindOfFolder(path) === "skills") throw refuse("is a skill");
  return stats.isDirectory();
}

export const followOp = defineOp({
  name: "follow",
  summary: "Keep a file, or a folder of notes and documents, in step while Cairn runs. It is only read.",
  guidance: "An edit replaces what the file said, a rename keeps its history, and a deletion takes it out of recall.",
  access: "owner",
  local: true,
  idempotent: true,
  cli: { args: ["path"], examples: ["~/notes", "docs", "CLAUDE.md"] },
  input: z.object({ path: filled().describe("A file or folder on this machine") }),
  output: summarySchema.extend({ path: z.string().describe("Whole, and with no link in it") }),

  async run(given, context) {
    const { graph, runtime } = context;
    let path = absolutePath(given.path);
    try {
      path = realpathSync(path);
    } catch (cause) {
      throw unreadable(path, cause);
    }
    const isFolder = await checkFollowable(path);
    const [{ Files }, { leaveOut, problemsIn }] = await Promise.all([import("../notes/files.ts"), import("./read.ts")]);
    const own = (await graph.read(followsOf)).filter((follow) => isOwn(runtime, follow));
    const restores = own.some((follow) => isWithin(path, follow.path)) ? "nothing" : "undone";
    const files = new Files(given.path, isFolder);
    // It is read first, so that no server starts on it meanwhile and makes a second change of it.
    const summary = await files.readAll(graph, { ...context, restores, leaveOut, quiet: true, part: {} });
    makeKey(runtime);
    await graph.write(async ({ session, project }) => {
      const problems = JSON.stringify(problemsIn(summary, files));
      const seal = sealOf(runtime, path) as string;
      const row = { project_id: project.id, seal, path, machine: hostname(), files: files.count, problems };
      await session.insert("follows", [row], ["project_id", "seal"]);
      return {};
    });
    return { ...summary, path };
  },

  text: ({ path, ...summary }) =>
    `Following ${path}. To stop: cairn unfollow ${shellWord(path)}\n${describeImport(summary)}`,
});

export const unfollowOp = defineOp({
  name: "unfollow",
  summary: "Stop keeping a file or folder in step. What it said stays.",
  access: "owner",
  local: true,
  cli: { args: ["path"], examples: ["~/notes"] },
  input: z.object({
    path: filled().describe("As status shows it. It need not exist any more, or be on this machine"),
    machine: z.string().optional().describe("As status shows it, if several machines follow that path"),
  }),
  output: z.object({ path: z.string() }),

  run(given, { graph, runtime, caller }) {
    // A caller over the network learns nothing of this machine's disk.
    const whole = caller.remote ? given.path : absolutePath(given.path);
    const meant = [given.path, whole, !caller.remote && existsSync(whole) ? realpathSync(whole) : whole];
    return graph.write(async (tx) => {
      const all = await followsOf(tx);
      const named = all.filter(({ path, machine }) => meant.includes(path) && machine === (given.machine ?? machine));
      const follow = named.find((one) => isOwn(runtime, one) === (given.machine === undefined)) ?? named[0];
      if (!follow) throw notFollowed(whole, tx.project.name, all);
      const { project_id, seal, path } = follow;
      await tx.session.sql
        .deleteFrom("follows")
        .where((eb) => eb.and({ project_id, seal }))
        .execute();
      return { path };
    });
  },

  text: ({ path }) => `No longer following ${path}. What it said stays.`,
});

function notFollowed(path: string, project: string, all: Follow[]): CairnError {
  return new CairnError("not_followed", {
    kind: "not_found",
    message: `Project ${project} does not follow ${path} by that name.`,
    fix:
      all.length > 0
        ? `It follows ${some(all.map((one) => one.path))}. To leave out a part of a folder, list it in a .gitignore there.`
        : "It follows nothing. If another project does, name that with --project.",
  });
}
