import { z } from "zod";
import { masked } from "../../base/secrets.ts";
import { isUsers } from "../../base/users.ts";
import { Graph } from "../../graph/graph.ts";
import { defineOp, type OpContext } from "../../ops/define.ts";
import { hasFolder } from "../../ops/folders.ts";
import { hint } from "../../ops/hints.ts";
import { BYTES_PER_TOKEN } from "../../ops/paging.ts";
import { usableOwnProject } from "../../ops/project-access.ts";
import { brief, briefedLines } from "./brief.ts";

const item = z.object({
  line: z.string().describe("As it stands in text"),
  id: z.string(),
  kind: z.string().describe("fact, entity or passage"),
  name: z.string().describe("Of its entity or, for a passage, its source"),
  project: z.string().optional().describe("If it comes from the personal project"),
});

/** What `brief` gives an agent, for someone who stands in no repository and wants to know where each line comes from. */
export const briefingView = defineOp({
  name: "briefing",
  summary: "Show the briefing as the start hook gives it to an agent of this project, with what each line stands for.",
  access: "reader",
  // As for `brief`: its lines are masked one by one.
  unmasked: true,
  cli: { unlisted: true, examples: ["", "--project shop --auto"] },
  input: z.object({
    auto: z
      .boolean()
      .optional()
      .describe("As under --project auto, which adds the personal project. Default: if this is a repository's project"),
  }),
  output: z.object({
    text: z.string().describe("Empty if the hook gives nothing"),
    items: z.array(item),
    bytes: z.int(),
    tokens: z.int().describe(`At ${BYTES_PER_TOKEN} bytes each`),
    budget: z.int().describe("The briefingTokens setting. Pins and kept rules may go past it"),
    personal: z.string().optional().describe("The project that --project auto adds to this one, if any"),
    auto: z.boolean().describe("That project was added"),
  }),

  async run(input, context) {
    const personal = await personalBeside(context);
    const auto =
      personal !== undefined &&
      (input.auto ?? (await context.graph.read(({ session, project }) => hasFolder(session, project))));
    const budget = context.runtime.settings.briefingTokens;
    const { results, lines, ending } = await briefedLines(asAgent(context, auto ? personal : undefined), budget);
    const text = lines.length > 0 ? brief.text({ lines, ending }) : "";
    const bytes = Buffer.byteLength(text);
    const items = results.map(({ id, kind, about, source, project }, at) => ({
      line: lines[at]?.text ?? "",
      id,
      kind,
      name: masked((kind === "passage" ? source : about) ?? ""),
      project,
    }));
    return { text, items, bytes, tokens: Math.ceil(bytes / BYTES_PER_TOKEN), budget, personal, auto };
  },

  text: ({ text }) => text || hint("Nothing to give."),
});

async function personalBeside({ graph, runtime, caller }: OpContext): Promise<string | undefined> {
  const { project } = graph.scope;
  const own = isUsers(project) ? undefined : await usableOwnProject(runtime.db, caller);
  return own === project ? undefined : own;
}

/** On a team, "User" can mean another entity to the owner than to the owner's agents. */
function asAgent(context: OpContext, fallbackProject: string | undefined): OpContext {
  const { caller } = context;
  const author = caller.role === "owner" ? { ...caller, role: "agent" as const } : caller;
  return { ...context, fallbackProject, graph: new Graph({ ...context.graph.scope, author, fallbackProject }) };
}
