import { compile } from "../expressions/compile.ts";
import { namePath, nodeAt } from "../run/hop.ts";
import { joinNodes, scanNodes } from "../run/scan.ts";
import { condition, filter } from "../run/stages.ts";
import type { Access } from "../store.ts";
import type { Clause } from "../syntax/ast.ts";
import { conditionCount, type Lookup, lookupOf } from "./access.ts";
import { isSingle, type MatchState, onlyReaches, planLink } from "./link.ts";
import { type PatternLink, shapeOf } from "./shape.ts";
import { chooseStart, type Start } from "./start.ts";
import { checkLength, type PlanContext, type PlanStep, shown } from "./step.ts";

const by = (access?: Access): string =>
  access ? ` by ${access.index} (about ${access.rows} ${access.rows === 1 ? "row" : "rows"})` : "";

function planLookup({ variable, filter: wanted, joins: [join] }: Lookup, access?: Access): PlanStep {
  const says = `Find (${[shown(variable), ...wanted.labels].join(":")})${by(access)}`;
  if (!join) return { says, stage: scanNodes(variable, wanted) };
  return { says: `${says} for each row's ${join.key}`, stage: joinNodes(variable, wanted, join) };
}

/** Orders the work of one MATCH, and tests each condition as soon as its variables are bound. */
export async function planMatch(
  match: Clause & { kind: "match" },
  scope: ReadonlySet<string>,
  repeatsIgnored: boolean,
  planning: PlanContext,
): Promise<PlanStep[]> {
  const shape = shapeOf(match.patterns, match.where, scope, planning);
  checkLength(shape.nodes.size + shape.links.length + shape.conjuncts.length, match);
  const bound = new Set(scope);
  const reaching = shape.links.filter((link) => repeatsIgnored && onlyReaches(link, shape.links));
  const progress: MatchState = { bound, used: [], pending: shape.conjuncts, reaching };
  const links = new Set(shape.links);
  const steps: PlanStep[] = [];

  const settle = (): void => {
    for (const { variable, first, steps: vias } of shape.paths) {
      if (bound.has(variable) || !bound.has(first) || !vias.every((via) => progress.used.includes(via))) continue;
      steps.push({ says: `Name the path ${variable}`, stage: namePath(variable, first, vias) });
      bound.add(variable);
    }
    const ready = progress.pending.filter(({ needs }) => needs.every((name) => bound.has(name)));
    progress.pending = progress.pending.filter((conjunct) => !ready.includes(conjunct));
    for (const { expression, says } of ready) {
      steps.push({ says: `Filter ${says}`, stage: filter(condition(compile(expression), expression)) });
    }
  };
  const lookups = (names: string[]): Promise<Lookup[]> =>
    Promise.all(
      names.filter((name) => !bound.has(name)).map((name) => lookupOf(name, progress.pending, bound, planning)),
    );

  /** Lower is sooner: what only checks, then what adds least. */
  const rank = (link: PatternLink): number => {
    const known = [link.left, link.right].filter((name) => bound.has(name)).length;
    if (isSingle(link) && bound.has(link.via)) return 0;
    if (known === 0) return Number.POSITIVE_INFINITY;
    return (link.pattern.shortest ? 7 : isSingle(link) ? 3 : 5) - known;
  };

  const next = async (): Promise<Start | undefined> => {
    const [link] = [...links].filter((one) => Number.isFinite(rank(one))).sort((a, b) => rank(a) - rank(b));
    if (!link) return chooseStart(await lookups([...shape.nodes.keys()]), [...links].filter(isSingle), planning);
    if (!link.pattern.shortest && !reaching.includes(link)) return { link };
    // A search between two known nodes reads far less than one that spreads until it has seen everything.
    const targets = (await lookups([link.left, link.right])).filter((lookup) => conditionCount(lookup) > 0);
    const target = await chooseStart(targets, [], planning);
    return target ?? { link };
  };

  for (const [name, node] of shape.nodes) {
    if (!bound.has(name) || shape.links.some(({ left, right }) => left === name || right === name)) continue;
    steps.push({ says: `Filter ${name} is a node`, stage: filter((row) => nodeAt(row, name, node) !== undefined) });
  }
  settle();
  for (let start = await next(); start; start = await next()) {
    if ("lookup" in start) {
      steps.push(planLookup(start.lookup, start.access));
      bound.add(start.lookup.variable);
    } else {
      const { link, access } = start;
      const { says, stage } = planLink(link, progress, planning);
      steps.push({ says: says + by(access), stage });
      links.delete(link);
      progress.used.push(link.via);
      for (const name of [link.left, link.via, link.right]) bound.add(name);
    }
    settle();
    await planning.run.budget.tick(shape.nodes.size);
  }
  return steps;
}
