import { z } from "zod";
import { digest } from "../../base/text.ts";
import { markOf } from "../../graph/projects.ts";
import { defineOp } from "../../ops/define.ts";

export const pulse = defineOp({
  name: "pulse",
  summary: "Give a mark that differs whenever the project has changed. It reads one row, so it can be polled.",
  access: "reader",
  cli: { unlisted: true, examples: [""] },
  input: z.object({}),
  output: z.object({
    project: z.string(),
    pulse: z.string(),
    policy: z.string(),
    empty: z.boolean().describe("Nothing has ever been written to it"),
  }),

  run: (_, { graph }) =>
    graph.read(async ({ project }) => ({
      project: project.name,
      // A project that is not saved yet has no time of creation to keep.
      pulse: digest(project.id === 0 ? project.name : markOf(project), 12),
      policy: project.policy,
      empty: project.counter === 0,
    })),

  text: (result) => result.pulse,
});
