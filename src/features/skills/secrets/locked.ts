import { CairnError } from "../../../base/errors.ts";
import { count, some } from "../../../base/text.ts";
import type { Session } from "../../../db/database.ts";
import { Keyring, type KeySource } from "./keyring.ts";
import { howToUnlock } from "./variables.ts";

/** For after an import, copy or restore: names the secrets of a project, or of the store, that no key here opens. */
export async function lockedNotice(
  { sql }: Session,
  runtime: KeySource,
  projectId?: number,
  visible?: readonly string[],
): Promise<string | undefined> {
  let query = sql
    .selectFrom("variables as v")
    .innerJoin("entities as e", (on) => on.onRef("e.project_id", "=", "v.project_id").onRef("e.id", "=", "v.entity_id"))
    .innerJoin("projects as p", "p.id", "v.project_id")
    .select(["p.name as project", "e.name as env", "v.name", "v.sealed"])
    .where("v.sealed", "is not", null)
    .where("v.removed_in", "is", null)
    .where("e.removed_in", "is", null)
    .orderBy("v.project_id")
    .orderBy("v.id");
  if (projectId !== undefined) query = query.where("v.project_id", "=", projectId);
  if (visible) query = query.where("p.name", "in", visible);
  const rows = await query.execute();
  const key = new Keyring(runtime);
  try {
    const locked = rows
      .filter(({ name, sealed }) => key.open(name, sealed ?? "") === undefined)
      .map(({ project, env, name }) => `${name} in ${env}${projectId === undefined ? ` (project ${project})` : ""}`);
    if (locked.length === 0) return undefined;
    return `No key here opens ${count(locked.length, "secret")}: ${some(locked, 100)}. ${howToUnlock(key)}`;
  } catch (error) {
    // The data is stored by now, and a bad key must not report that as failed.
    if (error instanceof CairnError) return `The secrets could not be checked. ${error.message} ${error.fix}`;
    throw error;
  }
}
