import { z } from "zod";
import { indent } from "../../../base/text.ts";
import { iso } from "../../../base/time.ts";
import type { View } from "../../../graph/view.ts";
import { versionField } from "../../../knowledge/review/versions.ts";
import { defineOp, filled } from "../../../ops/define.ts";
import { nodeById, requireNode } from "../find-nodes.ts";
import { listLinks } from "../links.ts";
import type { SkillNode } from "../node.ts";
import { SECRET_MASK } from "../secrets/variables.ts";
import { shownVersionOf } from "../shown-version.ts";
import { requireVersion, versionsOf } from "../versions.ts";
import { brief, briefLine, briefsFor } from "./shown.ts";

const PARTS = ["body", "description", "signature"] as const;
const wording = z.object({ number: z.int(), description: z.string(), signature: z.string(), body: z.string() });
const link = z.object({ as: z.enum(["contains", "within", "related"]), node: brief });

export const skillNode = defineOp({
  name: "skill_node",
  summary: "Show a skill, script, document or environment with its links and versions. Secrets have no value.",
  access: "reader",
  cli: { unlisted: true, args: ["id"], examples: ["fetch_orders", "fetch_orders --against 1"] },
  input: z.object({
    id: filled().describe("Its id, or its name"),
    revision: z.int().min(1).optional().describe("Which version to show. Default the current one"),
    against: z.int().min(1).optional().describe("Another version to give beside it"),
  }),
  output: brief.extend({
    entity: z.string().describe("Its entity's name"),
    version: versionField,
    shown: wording,
    against: wording.optional(),
    versions: z
      .array(
        z.object({
          number: z.int(),
          at: z.string(),
          writer: z.string(),
          changed: z.array(z.enum(PARTS)).describe("Since the version before"),
        }),
      )
      .describe("Newest first"),
    variables: z.array(z.object({ name: z.string(), value: z.string().optional().describe("Absent for a secret") })),
    links: z.array(link),
  }),

  run: ({ id, revision, against }, { graph }) =>
    graph.read(async (view) => {
      const node = (await nodeById(view, id)) ?? (await requireNode(view, id));
      const versions = await versionsOf(view, node);
      const briefOf = await briefsFor(view, [node]);
      function worded(number: number): z.output<typeof wording> {
        const { description, signature, body } = requireVersion(node, versions, number);
        return { number, description, signature: signature ?? "", body };
      }
      return {
        ...briefOf(node),
        entity: node.entity.name,
        version: await shownVersionOf(view, node),
        shown: worded(revision ?? versions.length),
        against: against === undefined ? undefined : worded(against),
        versions: versions.map((version, index) => {
          const { number, at, writer } = version;
          const before = versions[index + 1] ?? version;
          return { number, at: iso(at), writer, changed: PARTS.filter((part) => version[part] !== before[part]) };
        }),
        variables: node.variables.map(({ name, value }) => ({ name, value: value ?? undefined })),
        links: await linksOf(view, node),
      };
    }),

  text: (result) =>
    [
      briefLine(result),
      ...result.variables.map(({ name, value }) => indent(`${name}=${value ?? SECRET_MASK}`)),
      ...result.links.map(({ as, node }) => `${as} ${briefLine(node)}`),
      ...[result.shown, result.against].flatMap((one) =>
        one?.body ? indent(`Version ${one.number}:\n${one.body}`) : [],
      ),
    ].join("\n"),
});

/** In the order they were made, and each neighbour once under a heading. */
async function linksOf(view: View, node: SkillNode): Promise<z.output<typeof link>[]> {
  const links = [...(await listLinks(view, { from: node })), ...(await listLinks(view, { to: node }))].reverse();
  const ends = links.flatMap(({ from, to }) => [from, to]);
  const briefOf = await briefsFor(view, ends);
  const seen = links.map(({ type, from, to }): z.output<typeof link> => {
    const leaves = from.entity.id === node.entity.id;
    return { as: type === "RELATE_TO" ? "related" : leaves ? "contains" : "within", node: briefOf(leaves ? to : from) };
  });
  return [...new Map(seen.map((one) => [`${one.as} ${one.node.id}`, one])).values()];
}
