import {
  type BinaryOperationNode,
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  DummyDriver,
  Kysely,
  OperatorNode,
  PrimitiveValueListNode,
  type QueryResult,
  ValueListNode,
} from "kysely";
import type { Tables } from "./database.ts";

export type Execute = (
  sql: string,
  parameters: readonly unknown[],
  query: CompiledQuery,
) => unknown[] | Promise<unknown[]>;

type Parts = Omit<Dialect, "createDriver">;

const partsOf = new WeakMap<Kysely<Tables>, [Execute, Parts]>();

/** One that `kyselyOver` made, with each query first given to `rewrite`. */
export function interceptedBy(
  builder: Kysely<Tables>,
  rewrite: (query: CompiledQuery) => Promise<CompiledQuery>,
): Kysely<Tables> {
  const [execute, dialect] = partsOf.get(builder) as [Execute, Parts];
  return kyselyOver(async (_, parameters, query) => execute((await rewrite(query)).sql, parameters, query), dialect);
}

/** A query builder over one connection whose transactions are managed outside Kysely. */
export function kyselyOver(execute: Execute, dialect: Parts): Kysely<Tables> {
  const connection: DatabaseConnection = {
    executeQuery: async <R>(query: CompiledQuery): Promise<QueryResult<R>> => ({
      rows: (await execute(query.sql, query.parameters, query)) as R[],
    }),
    streamQuery: () => {
      throw new Error("Read in pages instead of streaming.");
    },
  };
  const driver = Object.assign(new DummyDriver(), { acquireConnection: async () => connection });
  const builder = new Kysely<Tables>({ dialect: { ...dialect, createDriver: () => driver } });
  partsOf.set(builder, [execute, dialect]);
  return builder;
}

/** The values of `x in (…)`. Bound as one parameter, they give one cacheable statement whatever their number. */
export function listOperand({ operator, rightOperand }: BinaryOperationNode): readonly unknown[] | undefined {
  if (!OperatorNode.is(operator) || operator.operator !== "in") return undefined;
  if (PrimitiveValueListNode.is(rightOperand)) return rightOperand.values;
  return ValueListNode.is(rightOperand) && rightOperand.values.length === 0 ? [] : undefined;
}

export function upsertClause(
  table: string,
  sample: object,
  bytesType: "blob" | "bytea",
  key?: readonly string[],
  summed?: readonly string[],
): string {
  if (!key) return "";
  const updates = Object.entries(sample)
    .filter(([column]) => !key.includes(column))
    .map(([column, value]) => {
      const [stored, given] = [`${table}."${column}"`, `excluded."${column}"`];
      const sum = value instanceof Uint8Array ? `cast(${stored} || ${given} as ${bytesType})` : `${stored} + ${given}`;
      return `"${column}" = ${summed?.includes(column) ? sum : given}`;
    });
  return ` on conflict (${key.join(", ")}) do ${updates.length > 0 ? `update set ${updates.join(", ")}` : "nothing"}`;
}
