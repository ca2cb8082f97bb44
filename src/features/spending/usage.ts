import { randomUUID } from "node:crypto";
import { sum } from "../../base/lists.ts";
import type { Session } from "../../db/database.ts";
import type { View } from "../../graph/view.ts";
import type { Usage } from "../../models/usage.ts";

export interface Spending {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** US dollars, or null if a call was made and none had a known price. */
  cost: number | null;
}

export const UNITS_A_DOLLAR = 1e9;
export const NOTHING_SPENT: Spending = { calls: 0, inputTokens: 0, outputTokens: 0, cost: 0 };

export interface UsageRecord extends Usage {
  /** An id that is already stored is replaced, so that an import can be repeated. */
  id?: string;
  at?: number;
  /** `extraction`, `conceptualization` or `embed`; or, for a reservation, `reserved` or `unanswered`. */
  operation: string;
  stage?: string;
  source?: string | null;
  sourceType?: string | null;
}

export function addUsage(
  { session, project }: { session: Session; project: { id: number } },
  records: readonly UsageRecord[],
): Promise<void> {
  const rows = records.map((record) => ({
    project_id: project.id,
    id: record.id ?? randomUUID(),
    at: record.at ?? Date.now(),
    stage_id: record.stage ?? null,
    source: record.source ?? null,
    source_type: record.sourceType ?? null,
    operation: record.operation,
    provider: record.provider,
    model: record.model,
    input_tokens: Math.round(record.inputTokens),
    output_tokens: Math.round(record.outputTokens),
    reasoning_tokens: record.reasoningTokens ?? null,
    cached_read_tokens: record.cachedReadTokens ?? null,
    cached_write_tokens: record.cachedWriteTokens ?? null,
    duration_ms: Math.round(record.durationMs),
    cost: record.cost === null ? null : Math.round(record.cost * UNITS_A_DOLLAR),
  }));
  return session.insert("model_usage", rows, ["project_id", "id"]);
}

export async function spendingBy(
  { session, project }: View,
  column: "operation" | "stage_id",
  { among, since }: { among?: readonly string[]; since?: number } = {},
): Promise<Map<string, Spending>> {
  let query = session.sql.selectFrom("model_usage").where("project_id", "=", project.id);
  if (among) query = query.where(column, "in", among);
  if (since) query = query.where("at", ">=", since);
  const rows = await query
    .select(({ fn, ref }) => [
      ref(column).as("key"),
      fn.countAll().as("calls"),
      fn.sum("input_tokens").as("input"),
      fn.sum("output_tokens").as("output"),
      fn.sum<number | null>("cost").as("cost"),
    ])
    .groupBy(column)
    .execute();
  return new Map(
    rows.map(({ key, calls, input, output, cost }) => [
      key ?? "",
      {
        calls: Number(calls),
        inputTokens: Number(input),
        outputTokens: Number(output),
        cost: cost === null ? null : Number(cost) / UNITS_A_DOLLAR,
      },
    ]),
  );
}

export function totalOf(parts: readonly Spending[]): Spending {
  const made = parts.filter(({ calls }) => calls > 0);
  const costs = made.flatMap(({ cost }) => (cost === null ? [] : Math.round(cost * UNITS_A_DOLLAR)));
  return {
    calls: sum(made.map(({ calls }) => calls)),
    inputTokens: sum(made.map(({ inputTokens }) => inputTokens)),
    outputTokens: sum(made.map(({ outputTokens }) => outputTokens)),
    cost: made.length > 0 && costs.length === 0 ? null : sum(costs) / UNITS_A_DOLLAR,
  };
}

/** All that the project has spent, or what it has since a time. An operation that made no call is left out. */
export async function spendingOf(
  view: View,
  since?: number,
): Promise<Spending & { byOperation: Record<string, Spending> }> {
  const byOperation = await spendingBy(view, "operation", { since });
  return { ...totalOf([...byOperation.values()]), byOperation: Object.fromEntries(byOperation) };
}

export function spentThisMonth(view: View): Promise<Spending> {
  return spendingOf(view, startOfMonth());
}

export function startOfMonth(): number {
  const today = new Date();
  return Date.UTC(today.getUTCFullYear(), today.getUTCMonth());
}

export function dollars(amount: number): string {
  return `$${amount >= 0.1 || amount === 0 ? amount.toFixed(2) : Number(amount.toPrecision(2))}`;
}
