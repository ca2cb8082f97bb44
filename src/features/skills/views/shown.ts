import { z } from "zod";
import { idsOf } from "../../../base/lists.ts";
import { indent } from "../../../base/text.ts";
import { iso } from "../../../base/time.ts";
import type { View } from "../../../graph/view.ts";
import { pinnedAmong } from "../guard.ts";
import type { SkillNode } from "../node.ts";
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
  const rows = nodes.map(({ row }) => row);
  const pins = new Set(idsOf(await pinnedAmong(view, rows)));
  return ({ row, name, description }) => {
    const pinned = pins.has(row.id);
    return { id: row.outside_id, kind: shownKind(row.kind), name, description, pinned, updatedAt: iso(row.updated_at) };
  };
}

export function briefLine({ name, kind, pinned, description }: Brief): string {
  return indent(`${name} (${kind}${pinned ? ", pinned" : ""})${description && `: ${description}`}`);
}
