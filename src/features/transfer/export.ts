import { open } from "node:fs/promises";
import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { writeNewFile } from "../../base/new-file.ts";
import { absolutePath } from "../../base/paths.ts";
import { count } from "../../base/text.ts";
import { defineOp, filled, type Op } from "../../ops/define.ts";
import { requireMayName, requireNoSecrets, requireOwnerIfRemote } from "./exposure.ts";
import { DEFAULT_FORMAT, formatFor } from "./formats/detect-export.ts";
import { type ExportFormat, formatNamed } from "./formats/format.ts";

export const exportOp = (formats: readonly ExportFormat[]): Op =>
  defineOp({
    name: "export",
    summary: "Write a project to stdout, a new file or a folder.",
    access: "reader",
    local: true,
    cli: {
      args: ["file?"],
      streams: true,
      examples: [
        "> personal.jsonl",
        "facts.csv",
        "--format markdown ~/vault",
        "--format skills ~/skills",
        "--format memory > memory.jsonl",
        "--format anki due.txt --student Mira",
      ],
    },
    input: z.object({
      format: z
        .enum(formats.map(({ name }) => name))
        .optional()
        .describe(`By default, what the file's extension says, or else ${DEFAULT_FORMAT}, which keeps everything`),
      file: filled().optional().describe("A new file, or the folder for a format of many files. Without it, stdout"),
      student: filled().optional().describe("For anki: whose due topics, if not the project's own learner's"),
      date: filled().optional().describe("For anki: due by the end of this day, or by this time. Today unless given"),
    }),
    output: z.object({
      entities: z.int(),
      relations: z.int(),
      notes: z.int().optional().describe("For anki: one for each topic"),
      file: z.string().optional(),
    }),

    async run({ format: chosen, file: given, ...request }, context) {
      requireMayName(context.caller, given);
      const format = chosen ?? (await formatFor(formats, given));
      if (format === "cairn") requireOwnerIfRemote(context.caller, "download");
      if (format !== "anki" && (request.student ?? request.date))
        throw invalid(`The ${format} format takes no student or date.`, "Leave them out, or add --format anki.");
      const exporter = await formatNamed(formats, format).load();
      const project = await context.graph.read(async (view) => {
        await requireNoSecrets(view, { whole: format === "cairn" });
        return view.project;
      });
      if (project.counter === 0)
        context.notice(`Nothing was ever stored in project "${project.name}". \`cairn status\` lists the projects.`);
      if (given === undefined) {
        if ("toStream" in exporter) return exporter.toStream(context, request);
        throw invalid(`The ${format} format is a folder of files.`, `Name it: cairn export --format ${format} FOLDER`);
      }
      const path = absolutePath(given);
      if ("toFolder" in exporter) return { ...(await exporter.toFolder(path, context)), file: path };
      const written = await writeNewFile(path, async (draft) => {
        const file = await open(draft, "a");
        return exporter
          .toStream({ ...context, output: (chunk) => file.appendFile(chunk) }, request)
          .finally(() => file.close());
      });
      return { ...written, file: path };
    },

    text: ({ entities, relations, notes, file }) => {
      const what =
        notes === undefined ? `${count(entities, "entity")} and ${count(relations, "relation")}` : count(notes, "note");
      return `Exported ${what}${file ? ` to ${file}` : ""}.`;
    },
  });
