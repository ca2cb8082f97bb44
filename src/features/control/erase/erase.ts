import { z } from "zod";
import { asCairnError, invalid } from "../../../base/errors.ts";
import { count, some } from "../../../base/text.ts";
import { updateControl } from "../../../graph/projects.ts";
import { extractionService } from "../../../knowledge/extraction.ts";
import { reopenEndedBy } from "../../../knowledge/facts/reopen.ts";
import { searchService } from "../../../knowledge/search.ts";
import { Phrases } from "../../../knowledge/sources/phrases.ts";
import { defineOp, type OpContext } from "../../../ops/define.ts";
import { dryRunField } from "../../../ops/fields.ts";
import { eraseReplies } from "../../../ops/idempotency.ts";
import { type Asked, choose } from "./chosen.ts";
import { Erasure } from "./erasure.ts";
import { cancelJobsHolding } from "./jobs.ts";

const MOST_LISTED = 100;
const NOUNS = {
  entities: "entity",
  facts: "fact",
  proposals: "proposal",
  rejections: "rejection",
  passages: "passage",
  studied: "study record",
};

const output = z.object({
  dryRun: z.boolean().optional(),
  erased: z
    .object({
      entities: z.int(),
      facts: z.int(),
      proposals: z.int(),
      rejections: z.int(),
      passages: z.int(),
      studied: z.int().optional().describe("Entries in students' logs"),
      blanked: z.int().describe("Passages that stay, without the erased words"),
    })
    .optional()
    .describe("Absent with finish"),
  remaining: z
    .array(z.string())
    .optional()
    .describe("Other records that have the same words, or rested on an erased passage"),
  cancelled: z.array(z.string()).optional().describe("Unfinished jobs whose input had the words"),
  clean: z
    .boolean()
    .optional()
    .describe("On SQLite, whether the text has left the files too. If not, call again with finish"),
});

type Result = z.output<typeof output>;

export const erase = defineOp({
  name: "erase",
  summary:
    "Destroy facts, proposals, rejections, passages, entities, a source or given words, history included. It cannot be undone.",
  guidance: "Their words are blanked in the passages that have them. Look first with dryRun.",
  access: "owner",
  destructive: true,
  cli: {
    args: ["ids?"],
    examples: ["f12ab --dry-run", "--names Mira", "--source diary", "--words tulip-Harbor-91", "--finish"],
  },
  input: z.object({
    ids: z.array(z.string()).optional().describe("Ids, even of what was forgotten or rejected"),
    names: z.array(z.string()).optional().describe("Entities, with all their facts and relations"),
    source: z.string().optional().describe("A source, with the facts that rest on it alone"),
    words: z
      .array(
        z
          .string()
          .refine(
            (text) => new Phrases([text], [text]).longest > 0,
            "is too short to look for: give three letters or more",
          ),
      )
      .optional()
      .describe("Exact words, such as a leaked password, with every fact, proposal and rejection that has them"),
    dryRun: dryRunField,
    finish: z.boolean().optional().describe("Only clean the files, after an erase that could not"),
  }),
  output,

  async run({ dryRun, finish, ...asked }, context) {
    const naming = Boolean(
      asked.ids?.length || asked.names?.length || asked.words?.length || asked.source !== undefined,
    );
    if (naming === Boolean(finish)) {
      throw invalid(
        "Nothing was erased: erase needs either ids, names, source or words, or else finish.",
        "Say what to erase.",
      );
    }
    const result = naming ? await eraseRows(asked, context, dryRun) : {};
    const outcome = dryRun ? { dryRun } : { clean: await cleanFiles(context) };
    if (naming && !asked.words?.length)
      context.notice(
        "A secret may also stand in other sentences. To find them all: cairn erase --words SECRET --dry-run",
      );
    return { ...result, ...outcome };
  },

  text({ dryRun, erased, remaining = [], cancelled = [], clean }) {
    const amounts = Object.entries(NOUNS).flatMap(([key, noun]) => {
      const amount = erased?.[key as keyof typeof NOUNS];
      return amount ? count(amount, noun) : [];
    });
    return [
      erased &&
        (amounts.length > 0 || !erased.blanked) &&
        `${dryRun ? "Would erase" : "Erased"} ${amounts.join(", ") || "nothing"}.`,
      erased?.blanked && `${dryRun ? "Would blank" : "Blanked"} the words in ${count(erased.blanked, "passage")}.`,
      cancelled.length > 0 && `${dryRun ? "Would cancel" : "Cancelled"} job ${some(cancelled)}, whose input had them.`,
      remaining.length > 0 && `Not erased, though they have the same words or rested on them: ${some(remaining, 30)}.`,
      clean && "The database's files are clean.",
    ]
      .filter(Boolean)
      .join("\n");
  },
});

function eraseRows(asked: Asked, { graph, runtime, notice }: OpContext, dryRun?: boolean): Promise<Result> {
  return graph.write(
    async (tx) => {
      const chosen = await choose(tx, asked);
      const erasure = new Erasure(tx, chosen, runtime.use(searchService));
      const delta = await erasure.run();
      for (const follow of dryRun ? [] : runtime.followers) await follow(tx, delta);
      await reopenEndedBy(
        tx,
        delta.facts.flatMap(({ before, after }) => (after ? [] : (before ?? []))),
      );
      // Nothing is journalled, but whoever watches the counter should look again.
      await updateControl(tx, { counter: tx.project.counter });
      await eraseReplies(tx.session, tx.project.name);
      const others = tx.tables.flatMap(({ name, erasedAs }) => {
        const gone = delta[name].filter(({ after }) => !after).length;
        return erasedAs && gone > 0 ? [[erasedAs, gone]] : [];
      });
      const remaining = [...erasure.remaining];
      if (remaining.length > MOST_LISTED)
        notice(`Of ${remaining.length} records that remain, ${MOST_LISTED} are listed.`);
      if (erasure.sourcesNamed.size > 0)
        notice(
          `The words stay in the name of ${count(erasure.sourcesNamed.size, "source")}, which only --source erases.`,
        );
      const cancelled = await cancelJobsHolding(tx, new Phrases(erasure.texts, chosen.words));
      await runtime.use(extractionService).erase(tx, chosen.source);
      return {
        erased: { ...erasure.counts, ...Object.fromEntries(others) },
        remaining: remaining.slice(0, MOST_LISTED),
        cancelled,
      };
    },
    { dryRun },
  );
}

async function cleanFiles({ runtime: { db }, notice }: OpContext): Promise<boolean | undefined> {
  const copies = "Backups, exports and the files that were imported still have it.";
  if (db.dialect === "postgres") {
    notice(
      `PostgreSQL keeps erased text in dead rows until VACUUM FULL, and in its write-ahead log and replicas. ${copies}`,
    );
    return undefined;
  }
  const obstacle = await db.scrub().then(
    (clean) =>
      clean ? undefined : "Another process is in the middle of reading the database. Let it end, or close it.",
    (cause: unknown) => asCairnError(cause).text.replace("\n", " "),
  );
  if (obstacle)
    notice(
      `No call returns the text now, but it is still in the database's files. ${obstacle} Then run: cairn erase --finish`,
    );
  notice(copies);
  return obstacle === undefined;
}
