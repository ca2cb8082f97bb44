import { appendFile } from "node:fs/promises";
import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { Graph } from "../../graph/graph.ts";
import { findProject } from "../../graph/projects.ts";
import { defineOp, type OpContext } from "../../ops/define.ts";
import { moveFolders } from "../../ops/folders.ts";
import { isReserved } from "../../ops/project-access.ts";
import { renameWithGrants, requireProject } from "../access/index.ts";
import { isDraft } from "./formats/cairn/draft-name.ts";
import { inputAt } from "./import-file.ts";
import { inputDraft } from "./import-pipe.ts";
import { describeImport, type ImportSummary, sumAmounts, summarySchema } from "./import-summary.ts";

/** By way of an export, whose import knows what of each table is the same in two projects. */
async function copyInto(name: string, into: string, context: OpContext): Promise<ImportSummary> {
  const { cairnExporter } = await import("./formats/cairn/export.ts");
  const { cairnImporter } = await import("./formats/cairn/import.ts");
  const { path, discard } = inputDraft();
  try {
    const write = (chunk: string): Promise<void> => appendFile(path, chunk);
    if ("toStream" in cairnExporter)
      await cairnExporter.toStream({ ...context, graph: context.graph.in(name), output: write }, {});
    // What the import would say is left out is in the project that stays.
    const notice = (text: string): void =>
      void (/^(This project is in use|Not merged)/.test(text) || context.notice(text));
    return await cairnImporter.run(
      await inputAt(path),
      { dryRun: false },
      { ...context, graph: context.graph.in(into), notice },
    );
  } finally {
    discard();
  }
}

const output = summarySchema
  .pick({ change: true, added: true, known: true, skipped: true })
  .extend({ into: z.string(), archive: z.string().describe("The merged project's name from now on") });

async function mergeProjects(name: string, into: string, context: OpContext): Promise<z.output<typeof output>> {
  const { graph, runtime, notice } = context;
  if (name === into) throw invalid("Nothing was merged: those are one project.", "Name two.");
  let summary: ImportSummary | undefined;
  let copied: number | undefined;
  // Until nothing was written to it while it was copied.
  for (;;) {
    const { counter, archive } = await runtime.db.write(async (session) => {
      const from = await requireProject(session, graph, name);
      const to = await requireProject(session, graph, into);
      if (isDraft(from) || isDraft(to))
        throw invalid("Nothing was merged: that is an unfinished import.", "Finish it first.");
      // Its archive would be open to every token.
      if (isReserved(from))
        throw invalid(`Nothing was merged: ${quoted(name)} is private.`, "To share it, rename it first.");
      if (from.counter !== copied) return { counter: from.counter };
      let archive = `merged: ${name}`;
      for (let turn = 2; await findProject(session, archive); turn++) archive = `merged: ${name} (${turn})`;
      await moveFolders(session, from, to);
      await renameWithGrants(session, from, archive);
      return { archive };
    });
    if (archive && summary) {
      notice(`Tokens for ${quoted(name)} alone, and paths that it follows, stay with ${quoted(archive)}.`);
      const { change, added, known, skipped } = summary;
      return { change, added, known, skipped, into, archive };
    }
    const more = await copyInto(name, into, context);
    summary = summary ? { ...summary, added: sumAmounts(summary.added, more.added), skipped: more.skipped } : more;
    copied = counter;
  }
}

export const projectMerge = defineOp({
  name: "project_merge",
  summary:
    "Add all that one project holds to another, and lead its folders there. It stays, renamed, with its history.",
  access: "owner",
  storeWide: true,
  cli: { command: "project merge", args: ["name", "into"], examples: ["'~/code/api' git:github.com/acme/api"] },
  input: z.object({ name: z.string(), into: z.string() }),
  output,

  // Its writes differ from run to run, so a retry is given the whole reply. After a failure it may simply run again.
  run: ({ name, into }, context) =>
    context.atMostOnce(({ db }) => {
      const graph = new Graph({ ...context.graph.scope, db });
      return mergeProjects(name, into, { ...context, graph, runtime: { ...context.runtime, db } });
    }),

  text: ({ into, archive, ...summary }) =>
    `${describeImport(summary)}\nMerged into ${quoted(into)}. Its history stays in ${quoted(archive)}.`,
});
