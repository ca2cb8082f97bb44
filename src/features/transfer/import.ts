import { Readable } from "node:stream";
import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { digest } from "../../base/text.ts";
import { forbidden } from "../../ops/access.ts";
import { defineOp, type Op } from "../../ops/define.ts";
import { dryRunField } from "../../ops/fields.ts";
import { reachProject } from "../../ops/project-access.ts";
import { requireMayName, requireOwnerIfRemote } from "./exposure.ts";
import { detectDatabase, detectFormat } from "./formats/detect-import.ts";
import { dateOrderField, formatNamed, type ImportFormat, type ImportInput } from "./formats/format.ts";
import { HEAD_BYTES, inputAt } from "./import-file.ts";
import { queueFile, queueText, readerOf } from "./import-job.ts";
import { asFile } from "./import-pipe.ts";
import { importRecords } from "./import-records.ts";
import { describeImport, type ImportSummary, summarySchema } from "./import-summary.ts";

const output = summarySchema.partial().extend({ job: z.string().optional().describe("What status takes") });

export const importOp = (formats: readonly ImportFormat[]): Op =>
  defineOp({
    name: "import",
    summary: "Bring in a file or folder. It is only read, and a repeat adds nothing.",
    access: "agent",
    idempotent: true,
    cli: {
      args: ["file?"],
      examples: [
        "memory.jsonl",
        "facts.csv --dry-run",
        "~/vault",
        "~/Downloads/chatgpt-export.zip",
        "~/old/memory.jsonl --project work",
        "bolt://localhost:7687 --env-dir ~/old/envs",
        "large.jsonl --background",
        "- --project copy < personal.jsonl",
      ],
    },
    input: z.object({
      file: z
        .string()
        .optional()
        .describe(
          "The path of a file or folder, - for stdin, the postgres:// URL of a knowledgegraph-mcp or kg-memory-mcp store, or the bolt:// URL of an mcp-kg-skills one. Not over HTTP",
        ),
      text: z
        .string()
        .optional()
        .describe("A file's content, instead of its path. It is imported by a job, unless it is mem0's"),
      format: z
        .enum(formats.map(({ name }) => name))
        .optional()
        .describe("Told from the content unless given"),
      dryRun: dryRunField,
      dateOrder: dateOrderField,
      allowDeletions: z
        .boolean()
        .optional()
        .describe(
          "Take a vault's missing notes as deleted, however many, and likewise the files of a folder that is empty",
        ),
      envDir: z.string().optional().describe("For a bolt:// URL: the folder of its env files, if not the usual one"),
      withoutUser: z
        .boolean()
        .optional()
        .describe("For mem0's export: put the memories that name no user in this project"),
      background: z.boolean().optional().describe("Queue a job and return at once"),
    }),
    output,
    fillsUsers: true,

    async run(given, context) {
      const { file, text, dryRun = false, dateOrder, withoutUser, background } = given;
      const { caller } = context;
      requireMayName(caller, file);
      const requireProject = (): Promise<string> =>
        reachProject(context.runtime.db, caller, context.graph.scope.project);
      if (dryRun && background)
        throw invalid("A dry run cannot be queued, as queueing writes to the store.", "Leave out one of the two.");
      const chosen = given.format === undefined ? undefined : formatNamed(formats, given.format);
      if (text !== undefined && file === undefined) {
        const content = Buffer.from(text);
        const sent = { path: "", isFolder: false, head: content.subarray(0, HEAD_BYTES) };
        const format = chosen ?? (await detectFormat(formats, sent, { streamed: true }));
        const { runText } = await format.load();
        if (runText) return runText(text, { dryRun, withoutUser }, context);
        await requireProject();
        if (!dryRun) return { job: await queueText(context, content, { format, dateOrder }) };
        const read = await readerOf(format);
        const records = read(() => Readable.from([content], { objectMode: false }), { ...context, dateOrder });
        const store = digest(content.toString());
        const source = { store, fingerprint: "text", size: content.length, name: "the text", records };
        return worded(format, await importRecords(context.graph, source, { ...context, dryRun }));
      }
      if (file === undefined || text !== undefined)
        throw invalid("Nothing was imported: import needs either file or text.", "Give one of the two.");
      const databases = formats.filter(({ database }) => database?.isAddress(file));
      if (given.envDir !== undefined && !databases.some(({ database }) => database?.hasEnvFiles))
        throw invalid("Nothing was imported: only a bolt:// store has env files.", "Leave out --env-dir.");
      const take = async (found: ImportInput, format: ImportFormat): Promise<z.output<typeof output>> => {
        if (background || !(await format.load()).runText) await requireProject();
        if (format.name === "cairn") requireOwnerIfRemote(caller, "import");
        // It would connect to the database that the server's own settings name.
        if (caller.remote && format.database?.hasEnvFiles)
          throw forbidden(`The ${format.name} format is no file.`, "Import it on the server's machine.");
        if (background) return { job: await queueFile(context, found.path, { format, dateOrder }) };
        const request = { dryRun, dateOrder, withoutUser, allowDeletions: given.allowDeletions, envDir: given.envDir };
        return worded(format, await (await format.load()).run(found, request, context));
      };
      const address = { path: file, isFolder: false, head: Buffer.alloc(0) };
      if (databases.length > 0) return take(address, await detectDatabase(databases, address, given.format));
      return asFile(file, async (path) => {
        const found = await inputAt(path);
        return take(found, chosen ?? (await detectFormat(formats, found)));
      });
    },

    text: ({ job, ...summary }) =>
      job
        ? `Queued job ${job}, which \`cairn serve\` or \`cairn worker\` will run. Follow it with: cairn status ${job}`
        : describeImport(summarySchema.parse(summary)),
  });

function worded(format: ImportFormat, summary: ImportSummary): ImportSummary {
  return format.name === "curriculum" ? { ...summary, curriculum: true } : summary;
}
