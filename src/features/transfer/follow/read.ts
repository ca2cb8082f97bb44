import { existsSync, lstatSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { asCairnError } from "../../../base/errors.ts";
import { toStorable } from "../../../base/text.ts";
import type { Graph } from "../../../graph/graph.ts";
import { graphFor, type Runtime } from "../../../ops/invoke.ts";
import { isDocument } from "../documents/kinds.ts";
import { kindOfFolder } from "../formats/folder/kind.ts";
import type { ImportSummary } from "../import-summary.ts";
import { Files, type StepOptions } from "../notes/files.ts";
import { EMPTY } from "../notes/parse.ts";
import type { LeaveOut } from "../notes/walk.ts";
import type { FollowIn } from "./follows.ts";
import { Turn } from "./machine.ts";
import type { Follow } from "./tables.ts";

const MOST_PROBLEMS = 10;

/** The owner chose the files, so what they say is stored under any policy. Their facts still start unreviewed. */
export const followersGraph = (runtime: Runtime, { project }: FollowIn): Graph =>
  graphFor(runtime, { client: "cairn", connection: "follow", role: "owner" }, "follow", project);

/** Skills and vaults are no notes, and need `import`. */
export const leaveOut: LeaveOut = (path, root) => !isDocument(path) && kindOfFolder(join(root, path)) !== undefined;

export function unasked(runtime: Runtime, signal?: AbortSignal): StepOptions {
  return {
    runtime,
    signal,
    restores: "nothing",
    leaveOut,
    quiet: true,
    part: {},
    notice: () => {},
    progress: () => {},
  };
}

/** What is at a followed path, or why it is not read. */
export function filesAt(path: string): Files | string {
  if (!existsSync(path))
    return "It is missing or not mounted. What it said is kept, and it is read again when it is back.";
  if (realpathSync(path) !== path) return "A symbolic link has taken its place, and links are not followed.";
  return new Files(path, lstatSync(path).isDirectory());
}

/** What the owner should hear of. An empty note is no problem. */
export function problemsIn({ skipped }: ImportSummary, files: Files): string[] {
  const faults = skipped.filter(({ reason }) => reason !== EMPTY);
  const listed = faults
    .slice(0, MOST_PROBLEMS)
    .map(({ file, reason }) => `${file === "." ? files.path : file}: ${reason}.`);
  return faults.length > listed.length
    ? [...listed, "There are more, which `cairn follow` with this path lists."]
    : listed;
}

/** Keeps what `status` shows of a path. Nothing is written if it is as it was. */
export async function report({ db }: Runtime, follow: Follow, found: string[], files = follow.files): Promise<void> {
  const problems = JSON.stringify(found.map(toStorable));
  if (problems === follow.problems && files === follow.files) return;
  const { project_id, seal } = follow;
  await db.write(({ sql }) =>
    sql
      .updateTable("follows")
      .set({ problems, files })
      .where((eb) => eb.and({ project_id, seal }))
      .execute(),
  );
  Object.assign(follow, { problems, files });
}

/** Reads once what has changed at a path that no running Cairn watches. A failure becomes its problem. */
export async function catchUp(runtime: Runtime, follow: FollowIn, signal: AbortSignal): Promise<void> {
  if (new Turn(runtime, follow).isAnothers) return;
  try {
    const files = filesAt(follow.path);
    if (typeof files === "string") return await report(runtime, follow, [files]);
    const summary = await files.readAll(followersGraph(runtime, follow), unasked(runtime, signal));
    await report(runtime, follow, problemsIn(summary, files), files.count);
  } catch (error) {
    signal.throwIfAborted();
    await report(runtime, follow, [asCairnError(error).message]);
  }
}
