import { z } from "zod";
import type { Database } from "../../../db/database.ts";
import type { Graph } from "../../../graph/graph.ts";
import { ensureProject, findProject } from "../../../graph/projects.ts";
import type { View } from "../../../graph/view.ts";
import { loadNodes, type SkillNode } from "../node.ts";
import type { ScriptRunRow } from "../tables.ts";

/** Older runs of a project are dropped. */
const KEPT_RUNS = 10_000;

export type RunEnding = Pick<ScriptRunRow, "at" | "mode" | "status" | "exit_code" | "duration_ms">;

/** A run is no change to the graph, so it stays out of the journal. */
export async function logRun(
  db: Database,
  { scope }: Graph,
  scripts: readonly SkillNode[],
  ending: RunEnding,
): Promise<void> {
  const { author } = scope;
  await db.write(async (session) => {
    const { sql } = session;
    const project =
      (await findProject(session, scope.project, { lock: true })) ?? (await ensureProject(session, scope.project));
    const ids = sql.selectFrom("script_runs").select("id").where("project_id", "=", project.id);
    const id = ((await ids.orderBy("id", "desc").limit(1).executeTakeFirst())?.id ?? 0) + 1;
    const used = scripts.map(({ entity, row, bodyFact }) => [entity.id, (bodyFact ?? row).origin]);
    const who = { user_name: author.user ?? null, client: author.client };
    await session.insert("script_runs", [
      { project_id: project.id, id, ...who, ...ending, scripts: JSON.stringify(used) },
    ]);
    if (id > KEPT_RUNS) {
      const own = sql.deleteFrom("script_runs").where("project_id", "=", project.id);
      await own.where("id", "<=", id - KEPT_RUNS).execute();
    }
  });
}

export const loggedRun = z.object({
  id: z.int(),
  at: z.string(),
  user: z.string().optional(),
  client: z.string(),
  mode: z.enum(["sandbox", "host"]),
  /** `failed` if it could not start. */
  status: z.enum(["exited", "timeout", "limit", "cancelled", "failed"]),
  exitCode: z.int().optional(),
  seconds: z.number(),
});

export interface LoggedRun extends z.output<typeof loggedRun> {
  /** `version` is the change that wrote the body that ran. A script that is gone has no name. */
  scripts: { id: string; name?: string; version: string }[];
}

/** Newest first. With `entityIds`, only runs that used one of those scripts. */
export async function listRuns(
  view: View,
  { limit = 50, entityIds }: { limit?: number; entityIds?: readonly number[] } = {},
): Promise<LoggedRun[]> {
  let query = view.session.sql.selectFrom("script_runs").selectAll().where("project_id", "=", view.project.id);
  if (entityIds) query = query.where((where) => where.or(entityIds.map((id) => where("scripts", "like", `%[${id},%`))));
  const rows = await query.orderBy("id", "desc").limit(limit).execute();
  const usedBy = (row: ScriptRunRow): [number, number][] => JSON.parse(row.scripts);
  const used = rows.flatMap(usedBy).map(([entity]) => entity);
  const names = new Map((await loadNodes(view, used)).map(({ entity, name }) => [entity.id, name]));
  return rows.map((row) => ({
    id: row.id,
    at: new Date(row.at).toISOString(),
    user: row.user_name ?? undefined,
    client: row.client,
    mode: row.mode,
    status: row.status,
    exitCode: row.exit_code ?? undefined,
    seconds: row.duration_ms / 1000,
    scripts: usedBy(row).map(([entity, origin]) => ({
      id: view.publicId("entity", entity),
      name: names.get(entity),
      version: view.publicId("change", origin),
    })),
  }));
}
