import type { View } from "../../graph/view.ts";
import { versionOf } from "../../knowledge/review/versions.ts";
import { listLinks } from "./links.ts";
import type { SkillNode } from "./node.ts";

const contentOf = ({ name, description, body, row, variables }: SkillNode): unknown[] => [
  name,
  description,
  body,
  row.signature,
  variables.map((variable) => [variable.name, variable.value]),
];

/** Stands for what a pin would cover: the node, and the environments that it contains. */
export async function shownVersionOf(view: View, node: SkillNode): Promise<string> {
  const links = await listLinks(view, { from: node });
  const environments = links.filter(({ type, to }) => type === "CONTAINS" && to.row.kind === "ENV").map(({ to }) => to);
  return versionOf([node, ...environments].map(contentOf));
}
