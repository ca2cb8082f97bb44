import type { Access } from "../store.ts";
import { conditionCount, estimate, isNarrowed, type Lookup } from "./access.ts";
import type { PatternLink } from "./shape.ts";
import type { PlanContext } from "./step.ts";

/** Where a pattern with no bound variable begins. There is no `access` if it was not worth asking for. */
export type Start = ({ lookup: Lookup } | { link: PatternLink }) & { access?: Access };

/** So few rows that asking about the other ways to start would cost more than it could save. */
const FEW = 10;

async function weigh(start: Start, planning: PlanContext): Promise<Start & { access: Access }> {
  if ("lookup" in start) return estimate(start.lookup, planning);
  return { ...start, access: await planning.run.store.estimateRelationships(start.link.step.types) };
}

/** Chooses among nodes to look up and single relationships to scan. */
export async function chooseStart(
  lookups: Lookup[],
  links: PatternLink[],
  planning: PlanContext,
): Promise<Start | undefined> {
  const narrowed: Start[] = [
    ...lookups
      .filter(isNarrowed)
      .sort((a, b) => conditionCount(b) - conditionCount(a))
      .map((lookup) => ({ lookup })),
    ...links.filter(({ step }) => step.types.length > 0).map((link) => ({ link })),
  ];
  const unnarrowed: Start[] = [...links.map((link) => ({ link })), ...lookups.map((lookup) => ({ lookup }))];
  const choices = narrowed.length > 0 ? narrowed : unnarrowed.slice(0, 1);
  const [first] = choices;
  const oneWay = choices.length === 1 && !(first && "lookup" in first && first.lookup.joins.length > 1);
  if (oneWay && !planning.explain) return first;

  let best: (Start & { access: Access }) | undefined;
  for (const choice of choices) {
    const weighed = await weigh(choice, planning);
    if (!best || weighed.access.rows < best.access.rows) best = weighed;
    if (best.access.rows <= FEW) break;
  }
  return best;
}
