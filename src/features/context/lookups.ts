import { z } from "zod";
import { digest } from "../../base/text.ts";
import { ordinaryProjects } from "../../graph/project-lists.ts";
import { markOf } from "../../graph/projects.ts";
import { defineOp } from "../../ops/define.ts";
import { mayUse } from "../../ops/project-access.ts";
import { entitiesByName, newestEntities } from "../browse/index.ts";

export const entityNames = defineOp({
  name: "entity_names",
  summary: "Name the newest entities or, by name, those that start with a prefix.",
  access: "reader",
  input: z.object({ prefix: z.string().optional(), limit: z.int() }),
  output: z.object({ entities: z.array(z.object({ name: z.string(), type: z.string() })) }),

  run: ({ prefix, limit }, { graph }) =>
    graph.read(async (view) => {
      const rows = prefix === undefined ? newestEntities(view) : await entitiesByName(view, prefix, []);
      const found = await rows.where("hidden", "=", 0).limit(limit).execute();
      return { entities: found.map(({ name, type }) => ({ name, type })) };
    }),

  text: ({ entities }) => entities.map(({ name }) => name).join("\n"),
});

export const projectMarks = defineOp({
  name: "project_marks",
  summary: "Name the caller's projects, with a mark that differs whenever one of them has changed.",
  access: "reader",
  storeWide: true,
  input: z.object({ also: z.array(z.string()).optional().describe("Users' projects that the mark must cover") }),
  output: z.object({ projects: z.array(z.string()), mark: z.string() }),

  async run({ also = [] }, { runtime, caller, graph }) {
    const named = [...also, ...(caller.projects ?? []), graph.scope.defaultProject];
    const projects = (await runtime.db.read((session) => ordinaryProjects(session, named))).filter((project) =>
      mayUse(caller, project),
    );
    return { projects: projects.map(({ name }) => name), mark: digest(projects.map(markOf).join()) };
  },

  text: ({ mark }) => mark,
});
