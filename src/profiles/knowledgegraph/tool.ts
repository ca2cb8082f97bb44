import { z } from "zod";
import { defineOp, type Op } from "../../ops/define.ts";
import { hasToken, ME, reachProject } from "../../ops/project-access.ts";
import { pretty, type Tool } from "../calls.ts";

const projectField = z
  .string()
  .optional()
  .describe("The project, a graph of its own. Use letters, digits, _ and -, and the same one throughout a task");

/** A status line, then any note lines, then for a read an empty line and the payload. */
const reply = z.object({ status: z.string(), notes: z.array(z.string()).optional(), payload: z.unknown().optional() });
export type ToolReply = z.output<typeof reply>;

/** Every tool takes `project_id`, and runs with a graph in that project. */
export function defineTool<Input extends z.ZodObject>({ input, run, ...tool }: Tool<Input, ToolReply>): Op {
  return defineOp({
    ...tool,
    foreign: { bare: true },
    input: (input as z.ZodObject).extend({ project_id: projectField }),
    output: reply,
    async run(given, context) {
      if (!given.project_id) return run(given as z.output<Input>, context);
      const { runtime, caller } = context;
      const name = runtime.projectFor(String(given.project_id));
      const reached = await reachProject(runtime.db, caller, name);
      // With no token, "me" is a graph of its own like any other, as in the original.
      const project = name === ME && !hasToken(caller) ? name : reached;
      return run(given as z.output<Input>, { ...context, graph: context.graph.in(project) });
    },
    text: ({ status, notes = [], payload }) => [status, ...notes, ...(payload ? ["", pretty(payload)] : [])].join("\n"),
  });
}
