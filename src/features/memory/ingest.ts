import { z } from "zod";
import { redactedNotice } from "../../base/secrets.ts";
import { count } from "../../base/text.ts";
import { extractionService } from "../../knowledge/extraction.ts";
import { searchService } from "../../knowledge/search.ts";
import { prepareSource, storeSource } from "../../knowledge/sources/store.ts";
import { changeField, changeLine, defineOp, filled, limited, redacted } from "../../ops/define.ts";
import { hint } from "../../ops/hints.ts";
import { callWorker } from "../../ops/jobs.ts";

const input = z.object({
  source: filled(redacted(limited("name"))).describe(
    "A name for it, such as a file path or chat id. Use the same one to add more",
  ),
  title: limited("name").optional().describe("Its title"),
  date: z.string().optional().describe("ISO date when it was written"),
  text: z.string().optional().describe("A document. Give this or messages"),
  messages: z
    .array(
      z.object({
        ref: limited("name").optional().describe("Your id for the message"),
        speaker: redacted(limited("name")),
        text: z.string(),
        date: z.string().optional(),
      }),
    )
    .optional()
    .describe("A conversation, in order"),
  extract: z.boolean().optional().describe("Also draw facts from it. Default: if a language model is set"),
});

export const ingest = defineOp({
  name: "ingest",
  summary: "Store a document or conversation word for word, so that recall can find its passages.",
  guidance: "Secrets are redacted first. Sending the same text or message refs again adds nothing.",
  access: "agent",
  idempotent: true,
  cli: {
    args: ["source?"],
    file: "text",
    examples: [
      "handbook --file handbook.md --date 2024-03-10",
      "minutes --file minutes.txt --extract",
      "--input conversation.json",
    ],
  },
  input,
  output: z.object({
    change: changeField,
    passages: z.int().describe("How many were added"),
    job: z.string().optional().describe("The extraction, for status to follow"),
  }),

  async run(given, context) {
    const delivery = await prepareSource(given);
    const { notice, runtime } = context;
    if (delivery.secrets > 0) notice(redactedNotice(delivery.secrets));
    const { extract = runtime.models.language !== undefined } = given;
    const result = await context.graph.write(async (tx) => {
      const fresh = await storeSource(tx, delivery, { notice, search: runtime.use(searchService) });
      const passages = fresh.reduce((sum, { parts }) => sum + parts.length, 0);
      const job = extract ? await runtime.use(extractionService).queue(tx, context, delivery) : undefined;
      return job ? { passages, job } : { passages };
    });
    if ("job" in result) callWorker(context);
    return result;
  },

  text: ({ change, passages, job }) =>
    `Stored ${count(passages, "passage")}. ${changeLine(change)}${job ? ` ${hint(`Drawing facts from it as job ${job}.`)}` : ""}`,
});
