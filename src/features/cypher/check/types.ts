// What is known of a value before the query runs. Only a certain mismatch is refused: "any" and null fit everywhere.

import { QueryError } from "../errors.ts";
import type { Expression } from "../syntax/ast.ts";
import type { TypeName } from "../values/types.ts";

export type StaticKind = TypeName | "any";

export const TEMPORAL: StaticKind[] = ["date", "time", "localtime", "datetime", "localdatetime", "duration"];

export interface Type {
  kind: StaticKind;
  /** Of a list. */
  item?: Type;
}

export const ANY: Type = { kind: "any" };
export const BOOLEAN: Type = { kind: "boolean" };
export const listOf = (item: Type): Type => ({ kind: "list", item });
export const itemOf = (list: Type): Type => list.item ?? ANY;
export const describe = ({ kind }: Type): string => `${kind === "integer" ? "an" : "a"} ${kind}`;

export const fits = ({ kind }: Type, wanted: readonly StaticKind[]): boolean =>
  kind === "any" || kind === "null" || wanted.includes("any") || wanted.includes(kind);

/** The type of a value that may be any of these. */
export function either(types: Type[]): Type {
  const known = types.filter(({ kind }) => kind !== "null");
  const [first] = known;
  if (!first || known.some(({ kind }) => kind !== first.kind)) return ANY;
  return known.length === 1 ? first : { kind: first.kind };
}

const family = (kind: StaticKind): string => (TEMPORAL.includes(kind) ? "a temporal value" : describe({ kind }));

export type Operand = [expression: Expression, type: Type];

export function expect(user: string, wanted: readonly StaticKind[], [at, type]: Operand, hint: string): Type {
  if (fits(type, wanted)) return type;
  const names = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(new Set(wanted.map(family)));
  throw new QueryError("TypeError", `${user} needs ${names}, but this is ${describe(type)}.`, hint, at);
}
