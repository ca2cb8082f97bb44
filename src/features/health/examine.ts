import { type Check, check, failed } from "../../base/checks.ts";
import type { Schema } from "../../db/database.ts";
import { currentFormat } from "../../db/format.ts";
import type { Derived } from "../../graph/derived.ts";
import { checkModels } from "../../models/checks.ts";
import type { Settings } from "../../settings/settings.ts";
import { checkSkills } from "../skills/index.ts";
import { checkContents, type Report } from "./contents.ts";
import { checkAccess, checkIntegrity, reach } from "./database.ts";

interface Subject {
  settings: Settings;
  env: NodeJS.ProcessEnv;
  schema: Schema;
  derived: readonly Derived[];
  /** Checks every user's project, however many there are. */
  allProjects?: boolean;
  progress: Report;
  /** If present, the only projects to check or name. */
  visible?: readonly string[];
}

/** Only reads. What cannot be opened is a finding, and the checks that do not need it go on. */
export async function examine({
  settings,
  env,
  schema,
  derived,
  progress,
  visible,
  allProjects,
}: Subject): Promise<Check[]> {
  const { verdict, store } = await reach(settings.db, schema);
  try {
    const checks: Check[] = [{ name: "database", ...verdict }, ...(store ? await checkAccess(store) : [])];
    const begin = (what: string): void => progress({ message: `Checking ${what}`, done: 0, total: 1 });
    begin("the database's integrity");
    const integrity =
      store?.format === currentFormat(schema) && (await check("integrity", () => checkIntegrity(store, schema)));
    if (integrity) checks.push(integrity);
    const db = integrity && integrity.status === "ok" ? store?.db : undefined;
    if (db) {
      const unreadable = (error: unknown): Check[] => [{ name: "contents", ...failed(error) }];
      checks.push(...(await checkContents(db, derived, progress, visible, allProjects).catch(unreadable)));
    }
    begin("the models and tools");
    return [...checks, ...(await checkModels(settings, env)), ...(await checkSkills(settings, env, db, visible))];
  } finally {
    await store?.db.close();
  }
}
