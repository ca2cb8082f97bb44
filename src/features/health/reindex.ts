import { z } from "zod";
import { count, quoted } from "../../base/text.ts";
import { ordinaryProjects } from "../../graph/project-lists.ts";
import { findProject, listProjects, unknownProject } from "../../graph/projects.ts";
import { auditProject } from "../../graph/rebuild.ts";
import { defineOp } from "../../ops/define.ts";

export const reindex = defineOp({
  name: "reindex",
  summary: "Work out every index again from the rows, and rewrite whatever differs.",
  guidance: "It is safe beside running servers, and to stop and run again. It calls no model.",
  access: "agent",
  local: true,
  storeWide: true,
  idempotent: true,
  cli: { args: ["name?"], examples: ["", "billing"] },
  input: z.object({ name: z.string().optional().describe("One project. Default: all of them") }),
  output: z.object({
    projects: z.int(),
    mended: z.array(z.object({ project: z.string(), index: z.string(), table: z.string(), entries: z.int() })),
  }),

  async run({ name }, { runtime: { db, derived }, progress, notice }) {
    const projects = await db.read(async (session) => {
      if (name === undefined) return listProjects(session);
      const project = await findProject(session, name);
      if (project) return [project];
      throw unknownProject(
        name,
        (await ordinaryProjects(session)).map((known) => known.name),
      );
    });
    const mended = [];
    for (const project of projects) {
      for (const index of derived) {
        const message = `Reindexing ${index.name} in ${quoted(project.name)}`;
        const onStep = (done: number, total: number): void => progress({ message, done, total });
        for (const [table, entries] of await auditProject(db, project, index, { mend: true, onStep }))
          mended.push({ project: project.name, index: index.name, table, entries });
      }
    }
    if (mended.length > 0) await db.optimize();
    if (mended.some(({ index }) => index === "vectors"))
      notice("Some texts may wait to be embedded again. A running server does that, and so does `cairn index`.");
    return { projects: projects.length, mended };
  },

  text: ({ projects, mended }) =>
    [
      ...mended.map(
        ({ project, index, table, entries }) => `${project}: mended ${count(entries, "row")} of ${table} (${index}).`,
      ),
      `The indexes of ${count(projects, "project")} ${mended.length > 0 ? "now" : "already"} match the rows.`,
    ].join("\n"),
});
