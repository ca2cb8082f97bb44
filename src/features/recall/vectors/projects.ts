import type { Database } from "../../../db/database.ts";
import { findProject } from "../../../graph/projects.ts";
import { requireDerivedVersions } from "../../../graph/rebuild.ts";
import { View } from "../../../graph/view.ts";

/** Reads a project. Undefined if there is none by that name. */
export function reading<T>(db: Database, name: string, work: (view: View) => Promise<T>): Promise<T | undefined> {
  return db.read(async (session) => {
    const project = await findProject(session, name);
    return project && work(new View(session, project));
  });
}

/** Writes under the project's lock, outside its journal. */
export function holding<T>(db: Database, name: string, work: (view: View) => Promise<T>): Promise<T | undefined> {
  return db.write(async (session) => {
    const project = await findProject(session, name, { lock: true });
    if (project) requireDerivedVersions(session, project);
    return project && work(new View(session, project));
  });
}
