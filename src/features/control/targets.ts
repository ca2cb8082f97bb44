import { z } from "zod";
import { CairnError, invalid } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { quoted, some } from "../../base/text.ts";
import type { Fact, Proposal } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { showFacts } from "../../knowledge/facts/present.ts";
import { changedSinceShown, versionOfFact } from "../../knowledge/review/versions.ts";
import { showProposals, withEffects } from "./proposals.ts";

export const idsField = z.array(z.string()).min(1).describe("Ids of facts or proposals");

export const targetsInput = z.object({
  ids: idsField,
  ifVersions: z
    .array(z.string())
    .optional()
    .describe("The version of each, as inbox or entity gave it. If one has changed since, nothing happens"),
});
export type Targets = z.output<typeof targetsInput>;

export function unknownIds(view: View, ids: string[], what: string, fix: string): CairnError {
  return new CairnError("unknown_id", {
    kind: "not_found",
    message: `Nothing was changed: project ${quoted(view.project.name)} has no ${what} ${some(ids.map(quoted))}.`,
    fix,
    details: { ids },
  });
}

export function factNumbers(view: View, ids: readonly string[]): number[] {
  return distinct(ids.map((id) => view.parseId("fact", id)));
}

export function notAmong(view: View, ids: readonly string[], rows: readonly { id: number }[]): string[] {
  const found = new Set(rows.map(({ id }) => view.publicId("fact", id)));
  return distinct(ids.filter((id) => !found.has(id)));
}

/** The facts and proposals with these ids, oldest first. All must be there, and in the versions that are named. */
export async function requireTargets(
  view: View,
  { ids, ifVersions }: Targets,
): Promise<{ facts: Fact[]; proposals: Proposal[] }> {
  const numbers = factNumbers(view, ids);
  const facts = (await view.find("facts", "id", numbers)).sort((a, b) => a.id - b.id);
  const proposals = (await view.find("proposals", "id", numbers)).sort((a, b) => a.id - b.id);
  const missing = notAmong(view, ids, [...facts, ...proposals]);
  if (missing.length > 0)
    throw unknownIds(view, missing, "fact or proposal", "Use ids as remember, recall or review give them.");
  if (!ifVersions) return { facts, proposals };
  if (ifVersions.length !== ids.length)
    throw invalid("Nothing was changed: ids and ifVersions differ in length.", "Give one version for each id.");
  const versions = new Map([
    ...(await showFacts(view, facts)).map((fact) => [fact.id, versionOfFact(fact)] as const),
    ...(await withEffects(view, await showProposals(view, proposals))).map(({ id, version }) => [id, version] as const),
  ]);
  const changed = ids.filter((id, index) => versions.get(id) !== ifVersions[index]);
  if (changed.length > 0) throw changedSinceShown(changed);
  return { facts, proposals };
}
