// grammar.js is generated from grammar.peggy by the build.
import type { CypherStatement } from "./ast.ts";

export function parse(text: string, options: { projectionBars: ReadonlySet<number> }): CypherStatement;

declare class Mismatch extends Error {
  /** The furthest that any rule got. */
  location: { start: { offset: number } };
  expected: { text?: string; description?: string }[];
}

export { Mismatch as SyntaxError };
