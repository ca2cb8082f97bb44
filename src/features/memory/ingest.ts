import { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { redactedNotice } from "../../base/secrets.ts";
import { count, quoted, some } from "../../base/text.ts";
import { extractionService } from "../../knowledge/extraction.ts";
import { metadataField } from "../../knowledge/metadata.ts";
import { searchService } from "../../knowledge/search.ts";
import { deliver, prepareSource } from "../../knowledge/sources/store.ts";
import { isNewVersion } from "../../knowledge/sources/versions.ts";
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
  replace: z.boolean().optional().describe("text replaces the source. Default: if most of it recurs"),
  extract: z.boolean().optional().describe("Also draw facts from it. Default: if a language model is set"),
  metadata: metadataField,
});

const NO_FACTS =
  "No facts were drawn from it. Keep those that matter with remember, giving this source and a quote for each, or use extract_next if you have it.";

interface Stored {
  change?: string;
  passages?: number;
  replaced?: boolean;
  removed?: number;
}

/** What became of the text, with no word of its extraction. */
export function describeStored({ change, passages = 0, replaced, removed = 0 }: Stored): string {
  const added = count(passages, "passage");
  const outcome = replaced ? `Replaced the earlier version: ${added} added, ${removed} removed` : `Stored ${added}`;
  return `${outcome}. ${changeLine(change)}`;
}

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
    replaced: z.literal(true).optional().describe("The text is the source's new version. Otherwise it was appended"),
    removed: z.int().optional().describe("How many passages the new version no longer has"),
    job: z.string().optional().describe("The extraction, for status to follow"),
  }),

  async run(given, context) {
    if (given.replace && given.messages) {
      throw invalid(
        "Nothing was stored: replace is for a text, and messages are always appended.",
        "Leave replace out. To start again, forget the source first.",
      );
    }
    const delivery = await prepareSource(given);
    const { notice, runtime } = context;
    if (delivery.secrets > 0) notice(redactedNotice(delivery.secrets));
    const { extract = runtime.models.language !== undefined } = given;
    const result = await context.graph.write(async (tx) => {
      const deliveries = await tx.find("sources", "name", [delivery.name]);
      // Its file's next reading would take the replaced passages for forgotten, and never bring them back.
      const hasFile = deliveries.some(({ place }) => place !== null);
      if (hasFile && given.replace) {
        throw invalid(
          `Nothing was stored: ${quoted(delivery.name)} is read from a file, which alone gives its versions.`,
          "Edit the file, and import it again unless it is followed. Or store this text under another source.",
        );
      }
      const replace = given.replace ?? (!hasFile && (await isNewVersion(tx, delivery)));
      const existed = !given.messages && deliveries.length > 0;
      const { fresh, removed, unquoted } = await deliver(
        tx,
        { ...delivery, replace },
        { notice, search: runtime.use(searchService) },
      );
      if (unquoted.length > 0) {
        const ids = some(unquoted.map((id) => tx.publicId("fact", id)));
        notice(
          `The new version lacks the quote of ${ids}. Each is marked for review. End any that no longer holds, with revise.`,
        );
      }
      if (existed && !hasFile && !replace && given.replace === undefined && fresh.length > 0)
        notice(
          "This was appended to the source's earlier text. If it is a new version of all of it, repeat with replace.",
        );
      const version = replace && existed && fresh.length + removed > 0 && { replaced: true as const, removed };
      const passages = fresh.reduce((sum, { parts }) => sum + parts.length, 0);
      const job = extract ? await runtime.use(extractionService).queue(tx, context, delivery) : undefined;
      return { passages, ...version, ...(job && { job }) };
    });
    if ("job" in result) callWorker(context);
    return result;
  },

  text(result) {
    const stored = describeStored(result);
    if (result.job) return `${stored} ${hint(`Drawing facts from it as job ${result.job}.`)}`;
    return result.passages > 0 ? `${stored} ${hint(NO_FACTS)}` : stored;
  },
});
