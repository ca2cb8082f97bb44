import { QueryError } from "../errors.ts";
import type { QueryRun, RowStage } from "../run/rows.ts";
import type { Located } from "../syntax/ast.ts";
import { isHidden } from "../syntax/hidden.ts";

/** A stage, and what EXPLAIN says of it. */
export interface PlanStep {
  says: string;
  stage: RowStage;
  inner?: PlanStep[];
}

export interface PlanContext {
  text: string;
  explain: boolean;
  run: QueryRun;
}

export function joined(steps: readonly PlanStep[]): RowStage {
  return (input, run) => steps.reduce((rows, { stage }) => stage(rows, run), input);
}

/** Each stage asks the one before it for rows, so the number of steps is a depth of calls. */
const MOST_STEPS = 1000;

export function checkLength(steps: number, at: Located): void {
  if (steps <= MOST_STEPS) return;
  const message = `The query needs more steps than the limit of ${MOST_STEPS}.`;
  throw new QueryError("Limit", message, "Split it up, or pass repeated values as a list and UNWIND it.", at);
}

export const shown = (name: string): string => (isHidden(name) ? "" : name);

export function source({ text }: PlanContext, { start, end }: Located): string {
  return text.slice(start, end).replace(/\s+/g, " ").trim();
}

export function describe(steps: PlanStep[], indent = ""): string[] {
  return steps.flatMap(({ says, inner = [] }) => [indent + says, ...describe(inner, `${indent}  `)]);
}
