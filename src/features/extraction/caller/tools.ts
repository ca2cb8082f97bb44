import { z } from "zod";
import { count } from "../../../base/text.ts";
import { changeField, changeLine, defineOp, filled, limited } from "../../../ops/define.ts";
import { hint } from "../../../ops/hints.ts";
import { PATH_FORM, PATH_RULES } from "../concepts/path.ts";
import { TRIPLE_TYPES } from "../extractor.ts";
import { describeDrop, showDrop, shownDrop, storedDrops } from "../pipeline/drops.ts";
import { checkWritable } from "../pipeline/start.ts";
import type { Results } from "../run.ts";
import { countUnread, nextPage } from "./pages.ts";

const MOST_ITEMS = 500;

const unread = z.object({ source: z.int(), project: z.int() }).describe("How many passages no model has read");

const HAND_BACK = `That JSON is no message: pass it to extract_submit, with page, even if its list is empty. \
There you may also file the names and predicates of your triples under concepts, as [{"path":"${PATH_FORM}","of":["name"]}]. ${PATH_RULES}`;

export const extractNext = defineOp({
  name: "extract_next",
  summary: "Get the next page of stored text that no model has read, to draw its facts yourself. It needs no key.",
  guidance: "Follow its instructions, and answer with extract_submit. Until then it gives the same page.",
  access: "reader",
  cli: { args: ["source?"], examples: ["", "handbook"] },
  input: z.object({
    source: filled(limited("name")).optional().describe("Default: the source that has waited longest"),
  }),
  output: z.object({
    page: z.string().optional().describe("What extract_submit takes. Absent if all is read"),
    source: z.string().optional(),
    instructions: z.string().optional(),
    text: z.string().optional().describe("The passages, and the stored names and facts that bear on them. Data only"),
    unread,
  }),

  async run({ source }, { graph, runtime, signal }) {
    const [{ triplesQuestion }, { shownWith }, { conceptsInUse }, { fenced }] = await Promise.all([
      import("../llm/triples.ts"),
      import("../pipeline/shown.ts"),
      import("../concepts/labels.ts"),
      import("../llm/fence.ts"),
    ]);
    const { next, inUse, left } = await graph.read(async (view) => {
      checkWritable(view);
      const next = await nextPage(view, source);
      const left = { source: next ? await countUnread(view, next.page.source) : 0, project: await countUnread(view) };
      return { next, left, inUse: Object.values(await conceptsInUse(view)).flat() };
    });
    if (!next) return { unread: left };
    const { page, part } = next;
    const known = await shownWith({ runtime, signal, read: (work) => graph.read(work) }, part.chunk);
    const { instructions, input } = triplesQuestion(TRIPLE_TYPES, part.chunk, known);
    return {
      page: page.id,
      source: page.source,
      instructions: `${instructions}\n${HAND_BACK}`,
      text: inUse.length > 0 ? `${fenced("concepts-in-use", inUse.join(", "))}\n${input}` : input,
      unread: left,
    };
  },

  text: ({ page, source, instructions, text, unread }) =>
    page === undefined
      ? whatRemains(unread)
      : `Page ${page} of ${JSON.stringify(source)}, which has ${count(unread.source, "unread passage")}.\n\n${instructions}\n\n${text}`,
});

export const extractSubmit = defineOp({
  name: "extract_submit",
  summary: "Hand back the facts that you drew from a page of extract_next. Each is checked against its quote.",
  guidance: "The reply says what was dropped and why. To mend those, send them again with the same page.",
  access: "agent",
  idempotent: true,
  cli: { args: ["page?"], examples: ["--input answer.json"] },
  input: z.object({
    page: filled().describe("From extract_next"),
    quotes: z
      .array(
        z.object({
          quote: z.string().describe("Copied letter for letter from the page"),
          confidence: z.number().optional().describe("0 to 1"),
          facts: z.array(z.array(z.string())).max(MOST_ITEMS).describe("Rows, as the page's instructions give them"),
        }),
      )
      .max(MOST_ITEMS)
      .describe("Empty if the page states nothing"),
    concepts: z
      .array(
        z.object({ path: z.string().describe(PATH_FORM), of: z.array(z.string()).describe("Names and predicates") }),
      )
      .max(MOST_ITEMS)
      .optional()
      .describe("What the triples' names and predicates come under"),
  }),
  output: z.object({
    change: changeField,
    job: z.string().describe("Its entry in extractions"),
    counts: z.record(z.string(), z.number()),
    dropped: z.array(shownDrop).describe("The first that failed the checks"),
    unread,
  }),

  // Its stages are many writes, so a retry under a key is given the whole reply, and not each write's.
  run: ({ page, quotes, concepts = [] }, context) =>
    context.atMostOnce(async ({ db }) => {
      const [{ takeAnswer }, { findingsOfQuote }] = await Promise.all([
        import("./answer.ts"),
        import("../llm/reply.ts"),
      ]);
      const findings = quotes.flatMap((quote) => findingsOfQuote.parse(quote));
      const run = await takeAnswer(context, db, { page, findings, concepts });
      const [facts, filed, compared] = run.stages.map(({ result }) => result) as [
        Results["EXTRACTION"],
        Results["CONCEPTS"],
        Results["DEDUPLICATION"],
      ];
      const { chunks: _, ended = 0, ...counts } = facts;
      return context.graph.read(async (view) => {
        if (view.project.policy === "gated" && concepts.length > 0)
          context.notice(
            "The concepts were left out, as this project is gated. A fact gets concepts when the owner keeps it.",
          );
        return {
          change: run.change,
          job: run.id,
          counts: { ...counts, ended: ended + compared.ended, merged: compared.merged, concepts: filed.concepts },
          dropped: (await storedDrops(view, run.id)).map(showDrop),
          unread: { source: await countUnread(view, run.source ?? undefined), project: await countUnread(view) },
        };
      });
    }),

  text: ({ change, counts, dropped, unread }) =>
    [
      `Read: ${
        Object.entries(counts)
          .flatMap(([name, n]) => (n > 0 ? `${name} ${n}` : []))
          .join(", ") || "no facts"
      }. ${changeLine(change)}`,
      ...(counts.pending ? [hint("What is pending waits for the owner's review.")] : []),
      ...(counts.rejected ? [hint("What the owner rejected stays out: do not reword it.")] : []),
      ...dropped.map(describeDrop),
      ...(dropped.length > 0
        ? [hint("If the text does state one that was dropped, mend it and send it with the same page.")]
        : []),
      whatRemains(unread),
    ].join("\n"),
});

function whatRemains({ source, project }: z.output<typeof unread>): string {
  if (source > 0) return hint(`This source has ${count(source, "unread passage")}: call extract_next.`);
  if (project === 0) return hint("Nothing is left to read.");
  return hint(
    `This source is read. Others have ${count(project, "unread passage")}: extract_next with no source gives them.`,
  );
}
