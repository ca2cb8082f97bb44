import type { z } from "zod";
import { byId, distinct, idsOf } from "../../base/lists.ts";
import type { Fact } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { type ShownFact, showFacts } from "../../knowledge/facts/present.ts";
import { type Finding, type Fix, findingId, type shownFinding } from "./finding.ts";
import { protectedBy } from "./protected.ts";
import { supportOf } from "./support.ts";

export type ShownFinding = z.output<typeof shownFinding>;

export async function showFindings(view: View, findings: Finding[]): Promise<ShownFinding[]> {
  const touched = await protectedBy(view, distinct(findings.flatMap(({ fix, swapped }) => [fix, swapped])));
  const support = await supportOf(view, distinct(findings.flatMap(({ entities = [] }) => idsOf(entities))));
  const passages = findings.flatMap((finding) => finding.passages ?? []);
  const sources = byId(await view.find("sources", "id", distinct(passages.map((row) => row.source_id))));
  const all = byId([...findings.flatMap(({ facts = [] }) => facts), ...[...touched.values()].flat()]);
  const byPublicId = new Map((await showFacts(view, [...all.values()])).map((fact) => [fact.id, fact]));
  const shown = (facts: Fact[] = []): ShownFact[] =>
    facts.flatMap(({ id }) => byPublicId.get(view.publicId("fact", id)) ?? []);
  function showFix(fix: Fix | undefined): ShownFinding["fix"] {
    if (!fix) return undefined;
    const touches = shown(touched.get(fix));
    return { label: fix.label, operation: fix.operation, input: fix.input, ...(touches.length > 0 && { touches }) };
  }
  return findings.map((finding) => ({
    id: findingId(view, finding),
    kind: finding.kind,
    reason: finding.reason,
    dismissed: finding.dismissed,
    entities: (finding.entities ?? []).map(({ id, name, type }) => {
      const { facts, pinned } = support(id);
      return { name, type, facts, pinned };
    }),
    facts: shown(finding.facts),
    source: finding.passages?.[0] && sources.get(finding.passages[0].source_id)?.name,
    fix: showFix(finding.fix),
    swapped: showFix(finding.swapped),
    alternative: showFix(finding.alternative),
  }));
}
