import { sep } from "node:path";
import { z } from "zod";
import { count, indent } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import type { OpContext } from "../../../ops/define.ts";
import type { Runtime } from "../../../ops/invoke.ts";
import { hasKey, isOwn } from "./machine.ts";
import type { Follow } from "./tables.ts";

export type FollowIn = Follow & { project: string };

export const followedSchema = z.object({
  path: z.string(),
  machine: z.string().optional().describe("Set if another machine reads it"),
  files: z.int(),
  problems: z.array(z.string()),
});
export type Followed = z.output<typeof followedSchema>;

export function followsOf({ session, project }: View): Promise<Follow[]> {
  return session.sql.selectFrom("follows").selectAll().where("project_id", "=", project.id).orderBy("path").execute();
}

/** Those that this machine registered, in every project. */
export async function ownFollows(runtime: Runtime): Promise<FollowIn[]> {
  if (!hasKey(runtime)) return [];
  const all = await runtime.db.read(({ sql }) =>
    sql
      .selectFrom("follows")
      .innerJoin("projects", "projects.id", "follows.project_id")
      .selectAll("follows")
      .select("projects.name as project")
      .execute(),
  );
  return all.filter((follow) => isOwn(runtime, follow));
}

export const isWithin = (path: string, folder: string): boolean => path === folder || path.startsWith(folder + sep);

/** Over a network, only the owner is told where on a machine's disk a path is. */
export async function listFollowed(view: View, { runtime, caller }: OpContext): Promise<Followed[]> {
  const isDiscreet = caller.remote && caller.role !== "owner";
  return (await followsOf(view)).map((follow) => {
    const path = isDiscreet ? (follow.path.split(/[/\\]/).at(-1) ?? "") : follow.path;
    return {
      path,
      machine: isOwn(runtime, follow) ? undefined : follow.machine,
      files: follow.files,
      problems: (JSON.parse(follow.problems) as string[]).map((text) => text.replaceAll(follow.path, () => path)),
    };
  });
}

export function followedLines({ path, machine, files, problems }: Followed): string[] {
  return [
    indent(`Following ${path}${machine ? ` on ${machine}` : ""}: ${count(files, "file")}.`),
    ...problems.map((problem) => `  ${indent(problem)}`),
  ];
}
