import { CairnError } from "../../base/errors.ts";
import { byId, distinct } from "../../base/lists.ts";
import { quoted } from "../../base/text.ts";
import { holdsAt } from "../../graph/facts.ts";
import { PINNED } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import type { Delta, RowChange } from "../../graph/writer.ts";
import { mainFactOf } from "./node.ts";
import type { SkillNodeRow } from "./tables.ts";

const bothSides = <Row>(changes: RowChange<Row>[]): Row[] =>
  distinct(changes.flatMap(({ before, after }) => [before, after]));

export async function pinnedAmong(view: View, rows: SkillNodeRow[]): Promise<SkillNodeRow[]> {
  const facts = byId(await view.find("facts", "id", distinct(rows.map(mainFactOf))));
  return rows.filter((row) => facts.get(mainFactOf(row) ?? 0)?.standing === PINNED);
}

/** A pinned node that covers one of these: itself, or a script that contains it as an environment. */
export async function pinOver(view: View, nodes: SkillNodeRow[]): Promise<SkillNodeRow | undefined> {
  const environments = nodes.filter(({ kind }) => kind === "ENV").map((row) => row.entity_id);
  const links = await view.find("facts", "object_id", environments);
  const holders = links.filter((fact) => fact.predicate === "CONTAINS" && holdsAt(fact, view.now));
  const users = await view.find("skill_nodes", "entity_id", distinct(holders.map((fact) => fact.subject_id)));
  const [pinned] = await pinnedAmong(view, [...nodes, ...users.filter(({ kind }) => kind === "SCRIPT")]);
  return pinned;
}

/**
 * A pin on a node's body covers the whole node. A script's also covers all else that decides what a run of it does:
 * which environments it contains, and what is in them.
 */
export async function guardPinnedNodes(view: View, delta: Delta): Promise<void> {
  if (!view.project.has_pins) return;
  const facts = bothSides(delta.facts);
  const rows = bothSides(delta.skill_nodes);
  const altered = new Set([
    ...delta.entities.flatMap(({ before }) => before?.id ?? []),
    ...[...rows, ...bothSides(delta.aliases), ...bothSides(delta.variables)].map((row) => row.entity_id),
  ]);
  const subjects = distinct([...altered, ...facts.map((fact) => fact.subject_id)]);
  const nodes = [...rows, ...(await view.find("skill_nodes", "entity_id", subjects))];
  if (nodes.length === 0) return;

  const factIds = byId(facts);
  const relinked = new Set(facts.filter((fact) => fact.predicate === "CONTAINS").map((fact) => fact.subject_id));
  const touched = nodes.filter(
    ({ entity_id, description_id, kind }) =>
      altered.has(entity_id) || factIds.has(description_id ?? 0) || (kind === "SCRIPT" && relinked.has(entity_id)),
  );
  const pinned = await pinOver(view, touched);
  if (!pinned) return;

  const [entity] = await view.find("entities", "id", [pinned.entity_id]);
  const id = view.publicId("fact", mainFactOf(pinned) ?? 0);
  const what = `the ${pinned.kind.toLowerCase()} ${quoted(entity?.name ?? "")}`;
  throw new CairnError("pinned", {
    kind: "forbidden",
    message: `Nothing was changed: this would alter ${touched.includes(pinned) ? what : `an environment of ${what}`}, which the owner has pinned (${id}).`,
    fix: "Save your version under another name, or ask the owner to unpin it.",
    details: { id },
  });
}
