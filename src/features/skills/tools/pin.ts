import { z } from "zod";
import { invalid } from "../../../base/errors.ts";
import { distinct } from "../../../base/lists.ts";
import { quoted } from "../../../base/text.ts";
import type { Graph } from "../../../graph/graph.ts";
import { updateControl } from "../../../graph/projects.ts";
import { KEPT, PINNED } from "../../../graph/schema.ts";
import { changedSinceShown } from "../../../knowledge/review/versions.ts";
import { changeField, changeLine, defineOp, filled } from "../../../ops/define.ts";
import { requireNode } from "../find-nodes.ts";
import { mainFactOf } from "../node.ts";
import { shownVersionOf } from "../shown-version.ts";
import { kindField, storedKind } from "./fields.ts";

const input = z.object({
  name: filled().describe("Its name"),
  kind: kindField.optional().describe("If several kinds have that name"),
  ifVersion: z.string().optional().describe("As skill_node gave it. If it has changed since, nothing happens"),
});
const output = z.object({ change: changeField, name: z.string(), pinned: z.boolean() });

function setPinned(
  graph: Graph,
  { name, kind, ifVersion }: z.output<typeof input>,
  pinned: boolean,
): Promise<z.output<typeof output>> {
  return graph.write(async (tx) => {
    const node = await requireNode(tx, name, storedKind(kind));
    if (ifVersion !== undefined && ifVersion !== (await shownVersionOf(tx, node))) throw changedSinceShown([node.name]);
    const [fact] = await tx.find("facts", "id", distinct([mainFactOf(node.row)]));
    if (!fact) throw invalid(`${quoted(name)} has no text to pin.`, "Give it a description first.");
    if (pinned) await updateControl(tx, { has_pins: 1 });
    tx.edit("facts", fact, { standing: pinned ? PINNED : Math.min(fact.standing, KEPT) });
    return { name: node.name, pinned };
  });
}

export const skillPin = defineOp({
  name: "skill_pin",
  summary: "Protect a script, with its environments, or a skill, so that only the owner can change it.",
  access: "owner",
  idempotent: true,
  cli: { command: "skill pin", args: ["name"], examples: ["slugify"] },
  input,
  output,
  run: (given, { graph }) => setPinned(graph, given, true),
  text: ({ change, name, pinned }) => `${quoted(name)} is ${pinned ? "pinned" : "not pinned"}. ${changeLine(change)}`,
});

export const skillUnpin = defineOp({
  ...skillPin,
  name: "skill_unpin",
  summary: "Let agents change a pinned script or skill again.",
  cli: { command: "skill unpin", args: ["name"], examples: ["slugify"] },
  run: (given, { graph }) => setPinned(graph, given, false),
});
