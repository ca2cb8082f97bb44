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

/** The projects that may have documents without a vector from this model, and how far each one's vectors have got. */
export function survey(
  db: Database,
  model: string,
): Promise<{ name: string; counter: number; behind: boolean; sequence: number }[]> {
  return db.read(async ({ sql }) => {
    const rows = await sql
      .selectFrom("projects as p")
      .leftJoin("vector_sets as s", (join) => join.onRef("s.project_id", "=", "p.id").on("s.model", "=", model))
      .select((eb) => [
        "p.name",
        "p.counter",
        "s.vectors",
        "s.sequence",
        eb
          .selectFrom("document_totals as t")
          .select((inner) => inner.fn.sum<number>("t.documents").as("documents"))
          .whereRef("t.project_id", "=", "p.id")
          .as("documents"),
      ])
      .execute();
    return rows.map(({ name, counter, vectors, sequence, documents }) => ({
      name,
      counter,
      behind: Number(documents) > (vectors ?? 0),
      sequence: sequence ?? 0,
    }));
  });
}
