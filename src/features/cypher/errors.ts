import type { Located } from "./syntax/ast.ts";

/** The first five are openCypher's own kinds of error. */
type Fault =
  "SyntaxError" | "TypeError" | "ArgumentError" | "ArithmeticError" | "ParameterMissing" | "Refused" | "Limit";

/** A query that cannot be answered. The operation adds the line and column, and makes it a `CairnError`. */
export class QueryError extends Error {
  readonly fault: Fault;
  readonly hint: string;
  /** The innermost expression or clause that knows its place sets it. */
  at: Located | undefined;

  constructor(fault: Fault, message: string, hint: string, at?: Located) {
    super(message);
    this.fault = fault;
    this.hint = hint;
    this.at = at;
  }
}

export const invalid = (message: string, hint: string, at?: Located): QueryError =>
  new QueryError("SyntaxError", message, hint, at);

export const badArgument = (message: string, hint: string): QueryError =>
  new QueryError("ArgumentError", message, hint);
