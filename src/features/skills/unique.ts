import { CairnError } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import type { View } from "../../graph/view.ts";
import type { Delta, Writer } from "../../graph/writer.ts";
import { nodesCalled } from "./find-nodes.ts";
import { loadNodes } from "./node.ts";
import { taken } from "./write-nodes.ts";

/** Keeps names and ids unique when a general tool, such as revise or undo, changes one. */
export async function refuseNamesakes(view: View, { entities, skill_nodes }: Delta): Promise<void> {
  const renamed = entities.flatMap(({ before, after }) =>
    before && after && before.name !== after.name ? after.id : [],
  );
  const movedOrRestored = skill_nodes.flatMap(({ before, after }) =>
    after && (before ? before.entity_id !== after.entity_id : after.origin !== after.added_in) ? after.entity_id : [],
  );
  const nodes = await loadNodes(view, [...renamed, ...movedOrRestored]);
  if (nodes.length === 0) return;
  const names = new Set<string>();
  for (const { row, name } of await nodesCalled(view, distinct(nodes.map((node) => node.name)))) {
    if (row.kind !== "KNOWLEDGE" && names.has(`${row.kind} ${name}`)) throw taken("name", row.kind, name);
    names.add(`${row.kind} ${name}`);
  }
  const ids = new Set<string>();
  const given = distinct(nodes.map(({ row }) => row.outside_id));
  for (const { outside_id } of await view.find("skill_nodes", "outside_id", given)) {
    if (ids.has(outside_id)) throw taken("id", "node", outside_id);
    ids.add(outside_id);
  }
}

export async function refuseMerge(tx: Writer, from: number, into: number): Promise<void> {
  const [going, staying] = await loadNodes(tx, [from, into]);
  if (!going || !staying) return;
  throw new CairnError("nodes_not_merged", {
    kind: "conflict",
    message: `Nothing was changed: ${quoted(going.entity.name)} and ${quoted(staying.entity.name)} each have their own body or variables, so they cannot be merged.`,
    fix: "Save what you need in one of them, and remove the other.",
  });
}
