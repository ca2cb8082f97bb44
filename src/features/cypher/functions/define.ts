import type { Context } from "../run/context.ts";
import { type TypeName, type Types, typeName, wrongType } from "../values/types.ts";
import type { Value } from "../values/value.ts";

/** The types that an argument may have. Null is always allowed. */
export type Accepted = readonly TypeName[] | "any";

export interface Signature {
  /** One for each argument. If there may be more arguments, the last stands for the rest. */
  takes: readonly Accepted[];
  min: number;
  max: number;
  returns: TypeName | "any";
}

export interface CypherFunction extends Signature {
  /** Unless this is set, a null argument makes the result null and `run` is not called. */
  seesNull?: boolean;
  /** Two calls with the same arguments may differ. */
  random?: boolean;
  /** The arguments have the types in `takes`. */
  run(args: Value[], context: Context): Value;
}

export const INTEGER = ["integer"] as const;
export const NUMBER = ["integer", "float"] as const;
export const STRING = ["string"] as const;
export const LIST = ["list"] as const;

type Arguments<T extends readonly Accepted[]> = {
  -readonly [I in keyof T]: T[I] extends readonly TypeName[] ? Types[T[I][number]] : Value;
};

/** Arguments beyond `min` are optional, so `run` gives them defaults. */
export function define<const T extends readonly Accepted[]>(
  takes: T,
  returns: Signature["returns"],
  run: (args: Arguments<T>, context: Context) => Value,
  options: Partial<Pick<CypherFunction, "min" | "max" | "seesNull" | "random">> = {},
): CypherFunction {
  return { takes, returns, min: takes.length, max: takes.length, run: run as CypherFunction["run"], ...options };
}

export function checkArguments(name: string, { takes }: Signature, args: readonly Value[]): void {
  for (let i = 0; i < args.length; i++) {
    const value = args[i] ?? null;
    const accepted = takes[i] ?? takes.at(-1) ?? "any";
    if (value === null || accepted === "any" || accepted.includes(typeName(value))) continue;
    throw wrongType(takes.length > 1 ? `Argument ${i + 1} of ${name}()` : `${name}()`, accepted, value);
  }
}
