import { z } from "zod";
import { byId, distinct, groupBy, idsOf } from "../../base/lists.ts";
import { count, indent } from "../../base/text.ts";
import { moment } from "../../base/time.ts";
import { changesById } from "../../graph/journal.ts";
import { updateControl } from "../../graph/projects.ts";
import { addRejection, type Said, statementsOf } from "../../graph/rejections.ts";
import { removeFacts } from "../../graph/removal.ts";
import type { Evidence, Fact, Proposal, Rejection, Span } from "../../graph/schema.ts";
import type { Writer } from "../../graph/writer.ts";
import { removeUnusedEnds } from "../../knowledge/entities/unused.ts";
import { sentence } from "../../knowledge/facts/present.ts";
import { spansOf } from "../../knowledge/review/proposals.ts";
import { hideRejected, hideSpans } from "../../knowledge/review/rejected-passages.ts";
import { searchService } from "../../knowledge/search.ts";
import { changeField, changeLine, defineOp, filled, limited, redacted } from "../../ops/define.ts";
import { cursorField, Page, pagingInput } from "../../ops/paging.ts";
import { factNumbers, idsField, notAmong, requireTargets, targetsInput, unknownIds } from "./targets.ts";

export const reject = defineOp({
  name: "reject",
  summary: "Remove facts or proposals, and refuse them if an agent writes them again.",
  guidance:
    "What a rejected fact ended holds again, entities that only it made go, and recall hides the words of its source that say it.",
  access: "owner",
  destructive: true,
  cli: { args: ["ids"], examples: ['f12ab --reason "That was a joke"'] },
  input: targetsInput.extend({
    reason: filled(redacted(limited("name")))
      .optional()
      .describe("Why. An agent that repeats the fact is shown this reason, so put nothing private in it"),
  }),
  output: z.object({ change: changeField, rejected: z.int() }),

  run: ({ ids, ifVersions, reason = null }, { graph, runtime }) =>
    graph.write(async (tx) => {
      const { facts, proposals: waiting } = await requireTargets(tx, { ids, ifVersions });
      // To refuse to make a fact a rule is not to call it wrong.
      const proposals = waiting.filter(({ cause }) => cause !== "rule");
      await updateControl(tx, { has_rejections: 1 });
      const evidence = await tx.find("evidence", "fact_id", idsOf(facts));
      const recorded = await record(tx, facts, evidence, proposals, reason);
      tx.remove("proposals", waiting);
      tx.remove("evidence", evidence);
      await tx.flush();
      await removeFacts(tx, facts);
      await removeUnusedEnds(tx, facts);
      await hideSpans(tx, [...evidence, ...proposals.flatMap(spansOf)], recorded);
      await hideRejected(
        tx,
        distinct([...facts, ...proposals].map(({ source }) => source)),
        runtime.use(searchService),
        factNumbers(tx, ids),
      );
      return { rejected: facts.length + waiting.length };
    }),

  text: ({ change, rejected }) => `Rejected ${count(rejected, "fact")}. ${changeLine(change)}`,
});

async function record(
  tx: Writer,
  facts: Fact[],
  quotes: Evidence[],
  proposals: Proposal[],
  reason: string | null,
): Promise<Rejection[]> {
  const evidence = groupBy(quotes, (row) => row.fact_id);
  const said = await statementsOf(tx, facts);
  const refused: (Said & { id: number; source: string | null; spans: Span[] })[] = [
    ...facts.map(({ id, source }, index) => ({ ...(said[index] as Said), id, source, spans: evidence.get(id) ?? [] })),
    ...proposals.map((proposal) => ({ ...proposal, spans: spansOf(proposal) })),
  ];
  const passages = byId(
    await tx.find("passages", "id", distinct(refused.flatMap(({ spans }) => spans.map((span) => span.passage_id)))),
  );
  return refused.map(({ id, spans, ...statement }) => {
    const quote =
      spans
        .flatMap((span) => passages.get(span.passage_id)?.text.slice(span.span_start, span.span_end) ?? [])
        .join("\n") || null;
    return addRejection(tx, statement, { quote, reason }, id);
  });
}

export const unreject = defineOp({
  name: "unreject",
  summary: "Lift rejections, so that agents may write those facts again.",
  guidance: "The facts do not come back. For that, undo the rejection.",
  access: "owner",
  cli: { args: ["ids"], examples: ["f12ab"] },
  input: z.object({ ids: idsField.describe("Ids, as rejections lists them") }),
  output: z.object({ change: changeField, unrejected: z.int() }),

  run: ({ ids }, { graph }) =>
    graph.write(async (tx) => {
      const lifted = await tx.find("rejections", "id", factNumbers(tx, ids));
      const missing = notAmong(tx, ids, lifted);
      if (missing.length > 0) throw unknownIds(tx, missing, "rejection", "For the list, run: cairn rejections");
      tx.remove("rejections", lifted);
      return { unrejected: lifted.length };
    }),

  text: ({ change, unrejected }) => `Lifted ${count(unrejected, "rejection")}. ${changeLine(change)}`,
});

const DEFAULT_LIMIT = 100;

const listed = z.object({
  id: z.string().describe("The id that the fact had"),
  about: z.string(),
  text: z.string().optional(),
  relation: z.string().optional(),
  to: z.string().optional(),
  source: z.string().optional(),
  reason: z.string().optional(),
  rejectedAt: z.string(),
});

export const rejections = defineOp({
  name: "rejections",
  summary: "List what was rejected, newest fact first.",
  access: "owner",
  idempotent: true,
  cli: { examples: [""] },
  input: z.object({
    limit: z.int().min(1).optional().describe(`Rejections a page. Default ${DEFAULT_LIMIT}`),
    ...pagingInput,
  }),
  output: z.object({ rejections: z.array(listed), cursor: cursorField }),

  async run({ limit = DEFAULT_LIMIT, ...paging }, context) {
    const page = new Page(paging, context);
    return context.graph.read(async (view) => {
      const from = page.from[0] ?? view.project.counter;
      const rows = await view
        .open("rejections")
        .where("id", "<=", from)
        .orderBy("id", "desc")
        .limit(limit + 1)
        .execute();
      const changes = byId(await changesById(view, distinct(rows.map((row) => row.origin))));
      const taken: z.output<typeof listed>[] = [];
      for (const row of rows) {
        const shown =
          taken.length < limit &&
          page.take({
            id: view.publicId("fact", row.id),
            about: row.about,
            text: row.text ?? undefined,
            relation: row.predicate ?? undefined,
            to: row.object ?? undefined,
            source: row.source ?? undefined,
            reason: row.reason ?? undefined,
            rejectedAt: moment(changes.get(row.origin)?.at ?? 0).text,
          });
        if (!shown) return { rejections: taken, cursor: page.more("rejections", [row.id]) };
        taken.push(shown);
      }
      return { rejections: taken };
    });
  },

  text: (result) =>
    result.rejections
      .map((row) => indent(`[${row.id}] ${sentence(row)}${row.reason ? ` (${row.reason})` : ""}`))
      .join("\n") || "No rejections.",
});
