import { z } from "zod";
import { Graph } from "../../graph/graph.ts";
import { defineOp } from "../../ops/define.ts";
import { requireUsersProject } from "../../ops/project-access.ts";
import { cairnExporter } from "./formats/cairn/export.ts";

export const exportUser = defineOp({
  name: "export_user",
  summary: "Give all that is stored for one of an app's users, history included.",
  access: "agent",
  // A masked export would fail its checksum.
  unmasked: true,
  idempotent: true,
  cli: { bare: true, examples: ["--project users/42 > user-42.jsonl"] },
  input: z.object({}),
  output: z.object({ data: z.string().describe("JSON lines in Cairn's export format, which import reads") }),

  async run(_, context) {
    const { scope } = context.graph;
    await context.graph.read(async ({ project }) =>
      requireUsersProject(project, "export_user", "For any other, use `cairn export`."),
    );
    // The user is owed all of it, with what only an owner may read in another project.
    const graph = new Graph({ ...scope, author: { ...scope.author, role: "owner" } });
    let data = "";
    const output = async (chunk: string): Promise<void> => {
      data += chunk;
    };
    await cairnExporter.toStream({ ...context, graph, output }, {});
    return { data };
  },

  text: ({ data }) => data.trimEnd(),
});
