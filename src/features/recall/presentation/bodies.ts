import { distinct } from "../../../base/lists.ts";
import { count, excerpt, head, squeeze } from "../../../base/text.ts";
import type { View } from "../../../graph/view.ts";
import type { Document } from "../indexes/documents.ts";

const SHOWN = 300;

/** The ids of those documents that are the long body of a skill or a script. */
export async function longBodies(view: View, documents: Iterable<Document>): Promise<Set<number>> {
  const long = [...documents].flatMap((one) => (one.kind === "fact" && one.text.length > SHOWN ? one.fact : []));
  const nodes = await view.find("skill_nodes", "entity_id", distinct(long.map((fact) => fact.subject_id)));
  const bodies = new Set(nodes.map((row) => row.body_id));
  return new Set(long.map(({ id }) => id).filter((id) => bodies.has(id)));
}

export function startOfBody(text: string): string {
  return `${head(squeeze(excerpt(text, 10 * SHOWN)), SHOWN)}… [${count(text.length, "character")}: skill_get or open gives all]`;
}
