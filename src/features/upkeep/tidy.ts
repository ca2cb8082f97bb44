import { z } from "zod";
import { distinct } from "../../base/lists.ts";
import { indent, shellWord } from "../../base/text.ts";
import type { Entity, Fact, Passage } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { factLine, type ShownFact, sentence } from "../../knowledge/facts/present.ts";
import { defineOp } from "../../ops/define.ts";
import { cursorField, Page, pagingInput } from "../../ops/paging.ts";
import { compareWaiting } from "../pairs/index.ts";
import { dismissedBy } from "./dismissals.ts";
import { examine, recheck } from "./examine.ts";
import { type Finding, KINDS, type Rows, shownFinding } from "./finding.ts";
import { type ShownFinding, showFindings } from "./show.ts";

const DEFAULT_LIMIT = 50;
/** A page looks at no more than this many facts, and as many entities and passages. */
const WINDOW = 1000;

export const tidy = defineOp({
  name: "tidy",
  summary:
    "Find likely duplicates, repeats, contradictions, unverified quotes, orphans, outdated or stale facts and secrets.",
  guidance: "It changes nothing. A finding's fix can be undone. dismiss marks a false alarm.",
  access: "reader",
  cli: { examples: ["", "--kinds duplicate,repeat", "--fix repeat-f31ab-f12ab", "--dismissed"] },
  input: z.object({
    kinds: z.array(z.enum(KINDS)).optional().describe("Only these kinds"),
    id: z.string().optional().describe("Only check whether this finding still holds"),
    dismissed: z.boolean().optional().describe("List the findings that were dismissed instead"),
    limit: z.int().min(1).max(500).optional().describe(`Findings a page. Default ${DEFAULT_LIMIT}`),
    cursor: pagingInput.cursor,
  }),
  output: z.object({
    project: z.string(),
    findings: z.array(shownFinding).describe("Newest first. A page may have none while a cursor leads further"),
    examined: z.number().describe("The share of the project looked through so far, from 0 to 1"),
    cursor: cursorField,
  }),

  async run({ kinds, id, dismissed, limit = DEFAULT_LIMIT, cursor }, context) {
    const page = new Page({ cursor }, context);
    if (id === undefined && !dismissed && (!kinds?.length || kinds.includes("outdated"))) await compareWaiting(context);
    return context.graph.read(async (view) => {
      const { name: project, counter } = view.project;
      if (id !== undefined)
        return { project, findings: await showFindings(view, distinct([await recheck(view, id)])), examined: 1 };
      const { findings, next: unread } = await (dismissed ? dismissedFrom : foundFrom)(view, page.from[0] ?? counter);
      const found = findings.filter(({ kind }) => !kinds?.length || kinds.includes(kind));
      // The findings of one row stay together, as a cursor names a row.
      const last = found[limit - 1]?.at ?? 0;
      const next = found.find(({ at }) => at < last)?.at ?? unread;
      const onPage = found.filter(({ at }) => at >= last);
      return {
        project,
        findings: await showFindings(view, onPage),
        examined: next === undefined ? 1 : Math.max(0, 1 - next / counter),
        cursor: next === undefined ? undefined : page.more("entities and facts", [next]),
      };
    });
  },

  text: ({ project, findings, cursor }) =>
    findings.map((finding) => linesOf(finding, `--project ${shellWord(project)}`).join("\n")).join("\n\n") ||
    (cursor ? "Nothing to tidy so far." : "Nothing to tidy."),
});

function linesOf(finding: ShownFinding, project: string): string[] {
  const { id, kind, reason, entities, facts, fix, swapped, alternative, dismissed } = finding;
  const line = (fact: ShownFact): string => factLine({ ...fact, text: sentence(fact) });
  const offer = (one: ShownFinding["fix"], command: string): string[] =>
    one
      ? [
          `  ${one.label}: cairn ${command} ${project}`,
          ...(one.touches ?? []).map(
            (fact) => `    It changes a ${fact.standing} ${fact.rule ? "rule" : "fact"}: ${line(fact)}`,
          ),
        ]
      : [];
  return [
    indent(`${kind}: ${reason}`),
    ...(dismissed ? entities.map(({ name }) => `  ${indent(name)}`) : []),
    ...facts.map((fact) => `  ${line(fact)}`),
    ...offer(fix, `tidy --fix ${id}`),
    ...offer(swapped && { ...swapped, label: "The other way round" }, `tidy --fix ${id} --swap`),
    ...offer(alternative, `revise coexist --id ${facts[0]?.id} --with ${facts[1]?.id}`),
    `  ${dismissed ? "Report it again: cairn undismiss" : "A false alarm: cairn dismiss"} ${id} ${project}`,
  ];
}

interface Stretch {
  findings: Finding[];
  /** Where the next starts. */
  next?: number;
}

async function foundFrom(view: View, from: number): Promise<Stretch> {
  const { next, ...rows } = await windowFrom(view, from);
  return { findings: await examine(view, rows), next };
}

async function dismissedFrom(view: View, from: number): Promise<Stretch> {
  const newest = view.open("dismissals").where("id", "<=", from).orderBy("id", "desc");
  const rows = await newest.limit(WINDOW + 1).execute();
  return { findings: await dismissedBy(view, rows.slice(0, WINDOW)), next: rows[WINDOW]?.id };
}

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
