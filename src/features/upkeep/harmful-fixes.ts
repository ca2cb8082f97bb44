import { distinct } from "../../base/lists.ts";
import type { View } from "../../graph/view.ts";
import type { Finding } from "./finding.ts";

/**
 * Leaves out findings whose fix would damage a skill or a topic. Each holds more than its facts, such as secrets or
 * progress; code imports a script by its exact name; and a body or a description is no statement that can lapse.
 * A secret is listed all the same, without the fix.
 */
export async function withoutHarmful(view: View, findings: Finding[]): Promise<Finding[]> {
  const ids = distinct(
    findings.flatMap(({ entities = [], facts = [] }) => [
      ...entities.map(({ id }) => id),
      ...facts.map((fact) => fact.subject_id),
    ]),
  );
  const nodes = await view.find("skill_nodes", "entity_id", ids);
  const topics = await view.find("topics", "entity_id", ids);
  const texts = new Set([
    ...[...nodes, ...topics].map((row) => row.description_id),
    ...nodes.map((row) => row.body_id),
  ]);
  const nodeIds = new Set(nodes.map((row) => row.entity_id));
  const topicIds = new Set(topics.map((row) => row.entity_id));
  const harms = ({ kind, entities = [], facts: [changed] = [] }: Finding): boolean =>
    changed
      ? texts.has(changed.id)
      : entities.some(({ id }) => nodeIds.has(id) || (kind === "orphan" && topicIds.has(id)));
  return findings.flatMap((finding) => {
    if (!harms(finding)) return texts.has(finding.facts?.[1]?.id ?? 0) ? { ...finding, swapped: undefined } : finding;
    return finding.kind === "secret" ? { ...finding, fix: undefined } : [];
  });
}
