import { compareTemporals, orderTemporals, refuseMistakenTimes } from "../temporal/operators.ts";
import { sign } from "./numbers.ts";
import { isNumber, type TypeName, typeName } from "./types.ts";
import { Node, Path, Relationship, Temporal, type Value, type ValueMap } from "./value.ts";

/** `=`: null if it turns on a null. */
export function equals(a: Value, b: Value): boolean | null {
  if (a === null || b === null) return null;
  if (isNumber(a) && isNumber(b)) return a <= b && a >= b;
  if ((a instanceof Temporal || b instanceof Temporal) && typeName(a) !== typeName(b))
    return compareTemporals(a, b) === 0;
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && allEqual(a.entries(), (i) => b[i]);
  if (a instanceof Map) return b instanceof Map && a.size === b.size && allEqual(a, (key) => b.get(key));
  return typeName(a) === typeName(b) && order(a, b) === 0;
}

function allEqual<K>(entries: Iterable<[K, Value]>, counterpart: (key: K) => Value | undefined): boolean | null {
  let result: true | null = true;
  for (const [key, value] of entries) {
    const other = counterpart(key);
    const same = other !== undefined && equals(value, other);
    if (same === false) return false;
    if (same === null) result = null;
  }
  return result;
}

/** For `<` and its kin: negative, zero or positive; NaN if either is NaN; null if the two cannot be compared. */
export function compare(a: Value, b: Value): number | null {
  if (isNumber(a) && isNumber(b)) return Number.isNaN(a) || Number.isNaN(b) ? Number.NaN : sign(a, b);
  if (typeof a !== "object" && typeof a === typeof b) return sign(a, b as typeof a);
  if (Array.isArray(a) && Array.isArray(b)) return lexically(a, b, compare);
  refuseMistakenTimes(a, b);
  refuseMistakenTimes(b, a);
  return a instanceof Temporal || b instanceof Temporal ? compareTemporals(a, b) : null;
}

const RANKS: Record<TypeName, number> = {
  map: 0,
  node: 1,
  relationship: 2,
  list: 3,
  path: 4,
  datetime: 5,
  localdatetime: 6,
  date: 7,
  time: 8,
  localtime: 9,
  duration: 10,
  string: 11,
  boolean: 12,
  integer: 13,
  float: 13,
  null: 15,
};
const NAN_RANK = 14;
const rank = (value: Value) => (Number.isNaN(value) ? NAN_RANK : RANKS[typeName(value)]);

/** The total order of ORDER BY, `min` and `max`. Null comes last. */
export function order(a: Value, b: Value): number {
  const byType = rank(a) - rank(b);
  if (byType !== 0 || a === null) return byType;
  if (typeof a !== "object") return sign(a, b as typeof a);
  if (Array.isArray(a)) return lexically(a, b as Value[], order);
  if (a instanceof Map) return orderMaps(a, b as ValueMap);
  if (a instanceof Node || a instanceof Relationship) return a.id - (b as typeof a).id;
  if (a instanceof Path) return lexically(elements(a), elements(b as Path), order);
  return orderTemporals(a, b as Temporal);
}

function orderMaps(a: ValueMap, b: ValueMap): number {
  if (a.size !== b.size) return a.size - b.size;
  const keys = sortedKeys(a);
  const values = (map: ValueMap) => keys.map((key) => map.get(key) ?? null);
  return lexically(keys, sortedKeys(b), order) || lexically(values(a), values(b), order);
}

function lexically<R extends number | null>(a: Value[], b: Value[], by: (a: Value, b: Value) => R): R | number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const result = by(a[i] ?? null, b[i] ?? null);
    if (result !== 0) return result;
  }
  return a.length - b.length;
}

const sortedKeys = (map: ValueMap) => [...map.keys()].sort();
const elements = (path: Path): Value[] => [...path.nodes.slice(0, 1), ...path.relationships];

/** The same for values that DISTINCT and grouping take as one: 1 and 1.0, two nulls, two NaNs. */
export function keyOf(value: Value): string {
  if (typeof value === "string") return `${value.length}'${value}`;
  if (typeof value === "number" && Number.isInteger(value)) return String(BigInt(value));
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Node) return `n${value.id}`;
  if (value instanceof Relationship) return `r${value.id}`;
  if (Array.isArray(value)) return `[${value.map(keyOf).join()}]`;
  if (value instanceof Path) return `p${keyOf(elements(value))}`;
  if (value instanceof Map) return `m${keyOf(sortedKeys(value).flatMap((key) => [key, value.get(key) ?? null]))}`;
  return `${value.kind}(${value})`;
}
