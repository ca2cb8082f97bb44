import type { CypherStatement } from "./ast.ts";
import { pairBrackets } from "./brackets.ts";
import { SyntaxError as Mismatch, parse as read } from "./grammar.js";
import { limitLength, limitSize } from "./limits.ts";
import { mistakeAt } from "./mistakes.ts";

/** The tree of a query, small enough to recurse over. Clauses that write are kept, for the checker to refuse. */
export function parse(text: string): CypherStatement {
  limitLength(text);
  try {
    const statement = read(text, { projectionBars: pairBrackets(text) });
    limitSize(statement.query);
    return statement;
  } catch (error) {
    if (!(error instanceof Mismatch)) throw error;
    const expected = error.expected.flatMap(({ text, description }) => text?.toUpperCase() ?? description ?? []);
    throw mistakeAt(text, error.location.start.offset, expected);
  }
}
