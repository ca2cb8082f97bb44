import { z } from "zod";
import { byId, distinct } from "../../../base/lists.ts";
import { indent } from "../../../base/text.ts";
import { iso } from "../../../base/time.ts";
import { PINNED } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { SkillNode } from "../node.ts";
import { mainFactOf } from "../node.ts";
import { kindField, shownKind } from "../tools/fields.ts";

export const brief = z.object({
  id: z.string(),
  kind: kindField,
  name: z.string(),
  description: z.string(),
  pinned: z.boolean().describe("Only the owner can change it"),
  updatedAt: z.string(),
});
type Brief = z.output<typeof brief>;

/** Gives the way to show any of these nodes. */
export async function briefsFor(view: View, nodes: readonly SkillNode[]): Promise<(node: SkillNode) => Brief> {
  const facts = byId(await view.find("facts", "id", distinct(nodes.map(({ row }) => mainFactOf(row)))));
  return ({ row, name, description }) => {
    const pinned = facts.get(mainFactOf(row) ?? 0)?.standing === PINNED;
    return { id: row.outside_id, kind: shownKind(row.kind), name, description, pinned, updatedAt: iso(row.updated_at) };
  };
}

export function briefLine({ name, kind, pinned, description }: Brief): string {
  return indent(`${name} (${kind}${pinned ? ", pinned" : ""})${description && `: ${description}`}`);
}
