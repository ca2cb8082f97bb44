import { z } from "zod";
import { byId, distinct } from "../../base/lists.ts";
import { indent, shellWord } from "../../base/text.ts";
import type { Entity, Fact, Passage } from "../../graph/schema.ts";
import type { IdKind, View } from "../../graph/view.ts";
import { factLine, sentence, showFacts } from "../../knowledge/facts/present.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page, pagingInput } from "../../ops/paging.ts";
import { compareWaiting } from "../pairs/index.ts";
import { examineEntities } from "./entities.ts";
import { examineFacts } from "./facts.ts";
import { type Finding, findingId, KINDS, shownFinding } from "./finding.ts";
import { withoutHarmful } from "./harmful-fixes.ts";
import { examineSecrets, type Rows } from "./secrets.ts";

const DEFAULT_LIMIT = 50;
/** A page looks at no more than this many facts, and as many entities and passages. */
const WINDOW = 1000;

export const tidy = defineOp({
  name: "tidy",
  summary:
    "Find likely duplicates, repeats, contradictions, unverified quotes, orphans, outdated or stale facts and secrets.",
  guidance: "It changes nothing. A finding's fix can be undone.",
  access: "reader",
  cli: { examples: ["", "--kinds duplicate,repeat", "--fix repeat-f31ab-f12ab"] },
  input: z.object({
    kinds: z.array(z.enum(KINDS)).optional().describe("Only these kinds"),
    id: z.string().optional().describe("Only check whether this finding still holds"),
    limit: z.int().min(1).max(500).optional().describe(`Findings a page. Default ${DEFAULT_LIMIT}`),
    cursor: pagingInput.cursor,
  }),
  output: z.object({
    project: z.string(),
    findings: z.array(shownFinding).describe("Newest first. A page may have none while a cursor leads further"),
    examined: z.number().describe("The share of the project looked through so far, from 0 to 1"),
    cursor: cursorField,
  }),

  async run({ kinds, id, limit = DEFAULT_LIMIT, cursor }, context) {
    const page = new Page({ cursor }, context);
    if (id === undefined && (!kinds?.length || kinds.includes("outdated"))) await compareWaiting(context);
    return context.graph.read(async (view) => {
      const { name: project, counter } = view.project;
      if (id !== undefined) return { project, findings: await show(view, await recheck(view, id)), examined: 1 };
      const { next: unread, ...rows } = await windowFrom(view, page.from[0] ?? counter);
      const found = (await examine(view, rows)).filter(({ kind }) => !kinds?.length || kinds.includes(kind));
      // The findings of one row stay together, as a cursor names a row.
      const last = found[limit - 1]?.at ?? 0;
      const next = found.find(({ at }) => at < last)?.at ?? unread;
      const onPage = found.filter(({ at }) => at >= last);
      return {
        project,
        findings: await show(view, onPage),
        examined: next === undefined ? 1 : Math.max(0, 1 - next / counter),
        cursor: next === undefined ? undefined : page.more("entities and facts", [next]),
      };
    });
  },

  text: ({ project, findings, cursor }) =>
    findings
      .map(({ id, kind, reason, facts, fix, alternative }) =>
        [
          indent(`${kind}: ${reason}`),
          ...facts.map((fact) => `  ${factLine({ ...fact, text: sentence(fact) })}`),
          ...(fix ? [`  ${fix.label}: cairn tidy --fix ${id} --project ${shellWord(project)}`] : []),
          ...(alternative
            ? [
                `  ${alternative.label}: cairn revise coexist --id ${facts[0]?.id} --with ${facts[1]?.id} --project ${shellWord(project)}`,
              ]
            : []),
        ].join("\n"),
      )
      .join("\n\n") || (cursor ? "Nothing to tidy so far." : "Nothing to tidy."),
});

/** The newest rows with ids up to `from`. Closed versions count against the window, so that it is bounded. */
async function windowFrom(view: View, from: number): Promise<Rows & { next?: number }> {
  const entities = await view
    .versions("entities")
    .where("id", "<=", from)
    .orderBy("id", "desc")
    .limit(WINDOW)
    .execute();
  const facts = await view.versions("facts").where("id", "<=", from).orderBy("id", "desc").limit(WINDOW).execute();
  const passages = await view
    .versions("passages")
    .where("id", "<=", from)
    .orderBy("id", "desc")
    .limit(WINDOW)
    .execute();
  // The last row of a full read may have more versions, so it is left for the next page unless it is the only one.
  const next = Math.min(from - 1, Math.max(...[entities, facts, passages].map((rows) => rows[WINDOW - 1]?.id ?? 0)));
  const within = ({ id, removed_in }: Entity | Fact | Passage): boolean => id > next && removed_in === null;
  return {
    entities: entities.filter(within),
    facts: facts.filter(within),
    passages: passages.filter(within),
    next: next > 0 ? next : undefined,
  };
}

async function examine(view: View, rows: Rows): Promise<Finding[]> {
  const findings = [
    ...(await examineEntities(view, rows.entities)),
    ...(await examineFacts(view, rows.facts)),
    ...examineSecrets(view, rows),
  ];
  return (await withoutHarmful(view, findings)).sort((a, b) => b.at - a.at);
}

async function recheck(view: View, id: string): Promise<Finding[]> {
  const rows = (kind: IdKind): number[] => distinct(id.split("-", 3).map((part) => view.parseId(kind, part)));
  const entities = await view.find("entities", "id", rows("entity"));
  const facts = await view.find("facts", "id", rows("fact"));
  const findings = await examine(view, {
    entities,
    facts,
    passages: await view.find("passages", "id", rows("passage")),
  });
  return findings.filter((finding) => findingId(view, finding) === id);
}

async function show(view: View, findings: Finding[]): Promise<z.output<typeof shownFinding>[]> {
  const facts = [...byId(findings.flatMap((finding) => finding.facts ?? [])).values()];
  const shown = new Map((await showFacts(view, facts)).map((fact) => [fact.id, fact]));
  return findings.map((finding) => ({
    id: findingId(view, finding),
    kind: finding.kind,
    reason: finding.reason,
    entities: (finding.entities ?? []).map(({ name, type }) => ({ name, type })),
    facts: (finding.facts ?? []).flatMap(({ id }) => shown.get(view.publicId("fact", id)) ?? []),
    fix: finding.fix,
    alternative: finding.alternative,
  }));
}
