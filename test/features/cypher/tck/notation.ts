// The notation of the TCK's tables, read and written with none of the product's code.
import {
  Node,
  Path,
  Relationship,
  Temporal,
  type Value,
  type ValueMap,
} from "../../../../src/features/cypher/values/value.ts";

const TOKEN = /'(?:[^'\\]|\\.)*'|`[^`]*`|-?\d*\.?\d+(?:e[+-]?\d+)?|-?Inf\b|[\p{L}_][\p{L}\d_]*|<-|->|\S/gisu;
const WORDS = new Map<string, Value>(
  Object.entries({ null: null, true: true, false: false, NaN: Number.NaN, Inf: Infinity, "-Inf": -Infinity }),
);
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

export function readValue(text: string): Value {
  const tokens: string[] = text.match(TOKEN) ?? [];
  const take = (token: string) => tokens[0] === token && Boolean(tokens.shift());
  const next = (expected?: string) => {
    const token = tokens.shift();
    if (token === undefined || (expected && token !== expected)) throw new Error(`Cannot read ${text}`);
    return token;
  };
  const name = () => next().replaceAll("`", "");

  function until<T>(close: string, item: () => T) {
    const items: T[] = [];
    for (; !take(close); take(",")) items.push(item());
    return items;
  }

  function entry(): [string, Value] {
    const key = name();
    next(":");
    return [key, value()];
  }

  /** What is inside a node's or a relationship's brackets. */
  function element(close: string): [string[], ValueMap] {
    const names: string[] = [];
    while (take(":")) names.push(name());
    const properties = new Map(take("{") ? until("}", entry) : []);
    next(close);
    return [names, properties];
  }

  function path() {
    const nodes = [value() as Node];
    const relationships: Relationship[] = [];
    while (!take(">")) {
      const backwards = next() === "<-";
      const { type, properties } = value() as Relationship;
      next(backwards ? "-" : "->");
      nodes.push(value() as Node);
      const [from, to] = backwards ? nodes.slice(-2).reverse() : nodes.slice(-2);
      relationships.push(new Relationship(0, type, from, to, properties));
    }
    return new Path(nodes, relationships);
  }

  function value(): Value {
    if (take("(")) return new Node(tokens.length, ...element(")"));
    if (take("<")) return path();
    if (take("{")) return new Map(until("}", entry));
    if (take("[")) {
      if (tokens[0] !== ":") return until("]", value);
      const [[type], properties] = element("]");
      const end = new Node(0, [], new Map());
      return new Relationship(0, type, end, end, properties);
    }
    const token = next();
    if (token.startsWith("'")) return token.slice(1, -1).replace(/\\(.)/gs, (_, letter) => ESCAPES[letter] ?? letter);
    if (WORDS.has(token)) return WORDS.get(token) as Value;
    if (Number.isNaN(Number(token))) throw new Error(`Cannot read ${text}`);
    return /^-?\d+$/.test(token) ? BigInt(token) : Number(token);
  }

  const result = value();
  if (tokens.length > 0) throw new Error(`Cannot read ${text}`);
  return result;
}

/** One spelling for each value. The TCK writes a temporal value as a string. */
export function spell(value: Value, sortLists = false): string {
  const inner = (item: Value) => spell(item, sortLists);
  if (value === null || typeof value === "boolean" || typeof value === "bigint") return String(value);
  if (typeof value === "number") return String(value).replace(/^-?\d+$/, "$&.0");
  if (typeof value === "string" || value instanceof Temporal) return JSON.stringify(String(value));
  if (Array.isArray(value)) return `[${(sortLists ? value.map(inner).sort() : value.map(inner)).join(", ")}]`;
  if (value instanceof Map) {
    const entries = [...value].map(([key, item]) => `${key}: ${inner(item)}`);
    return `{${entries.sort().join(", ")}}`;
  }
  if (value instanceof Node) return `(${["", ...value.labels.toSorted()].join(":")} ${inner(value.properties)})`;
  if (value instanceof Relationship) return `[:${value.type} ${inner(value.properties)}]`;
  if (!(value instanceof Path)) throw new Error(`Not a Cypher value: ${value}`);
  const steps = value.relationships.map((relationship, i) => {
    const arrow =
      relationship.from.id === value.nodes[i].id ? `-${inner(relationship)}->` : `<-${inner(relationship)}-`;
    return arrow + inner(value.nodes[i + 1]);
  });
  return `<${inner(value.nodes[0])}${steps.join("")}>`;
}
