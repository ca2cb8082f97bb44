import { z } from "zod";
import { invalid } from "../../../base/errors.ts";
import { distinct } from "../../../base/lists.ts";
import { clip, excerpt, indent } from "../../../base/text.ts";
import { moment } from "../../../base/time.ts";
import type { View } from "../../../graph/view.ts";
import { defineOp, type OpContext } from "../../../ops/define.ts";
import { hint } from "../../../ops/hints.ts";
import { cursorField, Page, pagingInput } from "../../../ops/paging.ts";
import { listNodes, requireNode } from "../find-nodes.ts";
import { pinnedAmong } from "../guard.ts";
import { listLinks } from "../links.ts";
import type { SkillLinkType, SkillNode } from "../node.ts";

import { type LoggedRun, listRuns } from "../run/log.ts";
import { shownVariables } from "../secrets/variables.ts";
import { requireVersion, versionRun, versionsOf } from "../versions.ts";
import { kindField, shownKind, storedKind } from "./fields.ts";

const MOST = { listed: 200, links: 100, versions: 10, runs: 5, value: 500 };

const names = z.array(z.string()).optional();
const brief = z.object({
  name: z.string(),
  kind: kindField,
  description: z.string(),
  signature: z.string().optional(),
});
const whole = brief.extend({
  text: z.string().optional().describe("Its body"),
  version: z.int(),
  pinned: z.boolean().optional(),
  variables: names,
  contains: names,
  within: names,
  related: names,
  versions: z.array(z.object({ number: z.int(), change: z.string(), at: z.string(), writer: z.string() })),
  runs: z
    .array(z.object({ at: z.string(), version: z.int().optional(), ended: z.string(), seconds: z.number() }))
    .optional(),
});
type Whole = z.output<typeof whole>;

export const skillGet = defineOp({
  name: "skill_get",
  summary: "Read a skill, document, script or environment, with its links, versions and recent runs.",
  guidance: "Without name, lists them, newest first. To search by meaning, use recall.",
  access: "reader",
  cli: { command: "skill get", args: ["name?"], examples: ["--kind script", "slugify", "slugify --revision 1"] },
  input: z.object({
    name: z.string().optional().describe("The one to read"),
    kind: kindField.optional().describe("Only this kind"),
    revision: z.int().min(1).optional().describe("The number of an earlier version"),
    ...pagingInput,
  }),
  output: z.object({ node: whole.optional(), nodes: z.array(brief).optional(), cursor: cursorField }),

  run: ({ name, kind, revision, ...paging }, context) =>
    context.graph.read(async (view) => {
      const page = new Page(paging, context);
      if (name !== undefined) {
        const node = await requireNode(view, name, storedKind(kind));
        return { node: page.take(await inFull(view, node, revision, context)) };
      }
      if (revision !== undefined) throw invalid("revision needs name.", "Say whose version to read.");
      const [offset = 0] = page.from;
      const found = await listNodes(view, storedKind(kind), { offset, limit: MOST.listed + 1 });
      const nodes = [];
      for (const node of found.slice(0, MOST.listed)) {
        const taken = page.take(briefly(node));
        if (!taken) break;
        nodes.push(taken);
      }
      return { nodes, cursor: nodes.length < found.length ? page.more("items", [offset + nodes.length]) : undefined };
    }),

  text({ node, nodes = [] }) {
    if (node) return linesOf(node).join("\n");
    return nodes.map((one) => indent(heading(one))).join("\n") || hint("None has been saved. skill_save adds one.");
  },
});

/** The name that the tools take. Documents may share their own, so theirs is the entity's. */
const handleOf = ({ row, entity, name }: SkillNode): string => (row.kind === "KNOWLEDGE" ? entity.name : name);

function briefly(node: SkillNode): z.output<typeof brief> {
  const { row, description } = node;
  const signature = row.signature ? clip(row.signature, MOST.value) : undefined;
  return { name: handleOf(node), kind: shownKind(row.kind), description: excerpt(description, 1000), signature };
}

async function inFull(view: View, node: SkillNode, number: number | undefined, { notice }: OpContext): Promise<Whole> {
  const versions = await versionsOf(view, node);
  const shown = requireVersion(node, versions, number);
  const [outgoing, incoming] = [await listLinks(view, { from: node }), await listLinks(view, { to: node })];

  const runs =
    node.row.kind === "SCRIPT" ? await listRuns(view, { limit: MOST.runs, entityIds: [node.entity.id] }) : [];

  function capped(what: string, all: string[]): string[] | undefined {
    if (all.length > MOST.links) notice(`Only ${MOST.links} of ${all.length} are shown under ${what}.`);
    return all.length > 0 ? all.slice(0, MOST.links) : undefined;
  }
  const ends = (type: SkillLinkType, end: "from" | "to"): string[] =>
    (end === "to" ? outgoing : incoming)
      .filter((link) => link.type === type)
      .map((link) => link[end].entity.name)
      .reverse();
  function showRun({ at, scripts, status, exitCode, seconds }: LoggedRun): Required<Whole>["runs"][number] {
    const ran = scripts.find(({ id }) => id === view.publicId("entity", node.entity.id))?.version ?? "";
    return {
      at,
      version: versionRun(view, versions, ran, at),
      ended: status === "exited" ? `exit ${exitCode}` : status,
      seconds,
    };
  }
  const variables = Object.entries(shownVariables(node).variables).map(
    ([name, value]) => `${name}=${clip(value, MOST.value)}`,
  );
  return {
    ...briefly(node),
    description: shown.description,
    signature: shown.signature ?? undefined,
    text: shown.body || undefined,
    version: shown.number,
    pinned: (await pinnedAmong(view, [node.row])).length > 0 || undefined,
    variables: capped("variables", variables),
    contains: capped("contains", distinct(ends("CONTAINS", "to"))),
    within: capped("within", distinct(ends("CONTAINS", "from"))),
    related: capped("related", distinct([...ends("RELATE_TO", "to"), ...ends("RELATE_TO", "from")])),
    versions: versions
      .slice(0, MOST.versions)
      .map(({ number, change, at, writer }) => ({ number, change, at: moment(at).text, writer })),
    runs: runs.length > 0 ? runs.map(showRun) : undefined,
  };
}

function heading({ name, kind, description, signature }: z.output<typeof brief>): string {
  return `${name} (${kind})${description && `: ${description}`}${signature ? ` [${signature}]` : ""}`;
}

const versionLine = ({ number, change, at, writer }: Whole["versions"][number]): string =>
  `${number} by ${writer} ${at} (${change})`;
const runLine = ({ at, ended, seconds, version }: Required<Whole>["runs"][number]): string =>
  `${at} ${ended} in ${seconds} s${version ? ` (version ${version})` : ""}`;

function linesOf(node: Whole): string[] {
  const { text, version, pinned, versions, runs } = node;
  const listed = (label: string, items: string[] | undefined): string[] =>
    items ? [indent(`${label}: ${items.join("; ")}`)] : [];
  return [
    indent(heading(node)),
    `Version ${version} of ${versions[0]?.number}${pinned ? ", pinned" : ""}`,
    ...listed("Variables", node.variables),
    ...listed("Contains", node.contains),
    ...listed("Within", node.within),
    ...listed("Related", node.related),
    ...listed("Versions", versions.map(versionLine)),
    ...listed("Runs", runs?.map(runLine)),
    ...(text ? ["", text] : []),
  ];
}
