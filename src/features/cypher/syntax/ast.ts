/** Offsets into the query's text. */
export interface Located {
  start: number;
  end: number;
}

export interface CypherStatement {
  text: string;
  explain: boolean;
  query: QueryTree;
}

/** One list of clauses, or several joined by UNION. */
export interface QueryTree extends Located {
  parts: Clause[][];
  /** One for each UNION: whether it is UNION ALL. */
  all: boolean[];
}

export type Clause = Located &
  (
    | { kind: "match"; optional: boolean; patterns: Pattern[]; where?: Expression }
    | { kind: "unwind"; list: Expression; variable: string }
    | { kind: "with"; projection: Projection; where?: Expression }
    | { kind: "return"; projection: Projection }
    /** Parsed only to be refused by name. A CREATE keeps its `patterns`. */
    | { kind: "refused"; keyword: string; patterns?: Pattern[] }
  );

export interface Projection {
  distinct: boolean;
  star: boolean;
  /** `name` is the alias, or else the expression as written. */
  items: { expression: Expression; name: string; aliased: boolean }[];
  order: { expression: Expression; descending: boolean }[];
  skip?: Expression;
  limit?: Expression;
}

/** `steps[i]` joins `nodes[i]` to `nodes[i + 1]`. */
export interface Pattern extends Located {
  variable?: string;
  shortest?: "one" | "all";
  nodes: NodePattern[];
  steps: StepPattern[];
}

export type Labels =
  | (Located & { kind: "label"; name: string })
  | { kind: "and" | "or"; operands: Labels[] }
  | { kind: "not"; operand: Labels };

export interface NodePattern extends Located {
  variable?: string;
  labels?: Labels;
  /** A map or a parameter. */
  properties?: Expression;
  where?: Expression;
}

export type Direction = "out" | "in" | "both";

export interface StepPattern extends Located {
  variable?: string;
  /** Any of these, or any at all if there are none. */
  types: string[];
  direction: Direction;
  /** Present if it is of variable length. */
  length?: { min: number; max?: number };
  properties?: Expression;
  where?: Expression;
}

export type Comparator = "=" | "<>" | "<" | "<=" | ">" | ">=";
export type Operator =
  "or" | "xor" | "and" | "+" | "-" | "*" | "/" | "%" | "^" | "in" | "starts with" | "ends with" | "contains" | "=~";

export type Selector =
  | { kind: "all" }
  | { kind: "property"; key: string }
  /** A bare variable is an entry under its own name. */
  | { kind: "entry"; key: string; value: Expression };

export type Expression = Located &
  (
    | { kind: "literal"; value: null | boolean | bigint | number | string }
    | { kind: "parameter"; name: string }
    | { kind: "variable"; name: string }
    | { kind: "list"; items: Expression[] }
    | { kind: "map"; entries: [key: string, value: Expression][] }
    | { kind: "property"; subject: Expression; key: string }
    | { kind: "index"; subject: Expression; index: Expression }
    | { kind: "slice"; subject: Expression; from?: Expression; to?: Expression }
    | { kind: "hasLabels"; subject: Expression; labels: Labels }
    | { kind: "unary"; operator: "not" | "-" | "+" | "is null" | "is not null"; operand: Expression }
    | { kind: "binary"; operator: Operator; left: Expression; right: Expression }
    /** `a < b <= c` has three operands and two comparators. */
    | { kind: "comparison"; operands: Expression[]; comparators: Comparator[] }
    /** `name` is in lower case, with its namespace: `duration.between`. `count(*)` has `star` and no arguments. */
    | { kind: "call"; name: string; args: Expression[]; distinct: boolean; star: boolean }
    | {
        kind: "case";
        subject?: Expression;
        branches: { when: Expression; value: Expression }[];
        otherwise?: Expression;
      }
    | { kind: "comprehension"; variable: string; list: Expression; where?: Expression; value?: Expression }
    | {
        kind: "quantifier";
        quantifier: "all" | "any" | "none" | "single";
        variable: string;
        list: Expression;
        where: Expression;
      }
    | {
        kind: "reduce";
        accumulator: string;
        initial: Expression;
        variable: string;
        list: Expression;
        value: Expression;
      }
    | { kind: "mapProjection"; subject: Expression; selectors: Selector[] }
    | GraphExpression
  );

/** Those that read the graph. */
export type GraphExpression =
  /** A predicate, or with `shortest` a path. */
  | { kind: "pattern"; pattern: Pattern }
  | { kind: "patternComprehension"; pattern: Pattern; where?: Expression; value: Expression }
  /** A bare pattern in the braces is a query of one MATCH. */
  | { kind: "subquery"; form: "exists" | "count" | "collect"; query: QueryTree };

export type ExpressionOf<Kind> = Extract<Expression, { kind: Kind }>;
