import { idsOf } from "../../../base/lists.ts";
import { isStorable } from "../../../base/text.ts";
import { QueryError } from "../errors.ts";
import type { Limits } from "../run/budget.ts";
import { runQuery } from "../run/query.ts";
import type { NodeFilter, Store } from "../store.ts";
import type { Direction } from "../syntax/ast.ts";
import { parse } from "../syntax/parse.ts";
import { fromJson, toJson } from "../values/json.ts";
import { Node, Path, Relationship, type Value, type ValueMap } from "../values/value.ts";
import { queryFailure } from "./failure.ts";

type Properties = Record<string, unknown>;

export interface GivenNode {
  id: number;
  label: string;
  properties: Properties;
  /** What a result has for the whole node, if not its properties. */
  shown?: Properties;
}

export interface GivenLink {
  id: number;
  type: string;
  from: GivenNode;
  to: GivenNode;
  properties: Properties;
}

/** A graph that a caller reads out in batches, from one snapshot. A query on it can see nothing else. */
export interface GivenGraph {
  /** Nodes that have all the labels. `among` gives the texts that a property must be one of, and may be ignored. */
  nodes(labels: string[], among: (key: string) => string[] | undefined): Promise<Listing<GivenNode>>;
  /** Links of any of the types, or of all if there are none. With `at`, only those with such an end. */
  links(types: string[], at?: { ends: ("from" | "to")[]; ids: number[] }): Promise<Listing<GivenLink>>;
}

/** How many there are, which must be cheap to tell, and the way to read them. */
export interface Listing<T> {
  size: number;
  batches(): AsyncIterable<T[]>;
}

interface GivenQuery {
  query: string;
  parameters: Properties;
  limits: Partial<Limits>;
  signal?: AbortSignal;
}

const ENDS: Record<Direction, ("from" | "to")[]> = { out: ["from"], in: ["to"], both: ["from", "to"] };

const mapOf = (properties: Properties): ValueMap => fromJson(properties) as ValueMap;

function storeOf(graph: GivenGraph, shown: WeakMap<Node, Properties | undefined>): Store {
  function nodeOf(given: GivenNode): Node {
    const node = new Node(given.id, [given.label], mapOf(given.properties));
    shown.set(node, given.shown);
    return node;
  }
  const linkOf = ({ id, type, from, to, properties }: GivenLink): Relationship =>
    new Relationship(id, type, nodeOf(from), nodeOf(to), mapOf(properties));
  async function* read<Given, Value>(
    listing: Promise<Listing<Given>>,
    make: (given: Given) => Value,
  ): AsyncIterable<Value[]> {
    for await (const batch of (await listing).batches()) yield batch.map(make);
  }
  const fitting = ({ labels, conditions }: NodeFilter): Promise<Listing<GivenNode>> =>
    graph.nodes(labels, (key) => {
      const tests = conditions.filter((one) => one.key === key && one.test === "equals");
      const texts = tests.find(({ values }) => values.every((value) => typeof value === "string"));
      return texts?.values.map(String).filter(isStorable);
    });
  return {
    nodes: (filter) => read(fitting(filter), nodeOf),
    relationships: (types) => read(graph.links(types), linkOf),
    expand: (nodes, direction, types) => read(graph.links(types, { ends: ENDS[direction], ids: idsOf(nodes) }), linkOf),
    estimateNodes: async (filter) => ({ index: "nodes", rows: (await fitting(filter)).size }),
    estimateRelationships: async (types) => ({ index: "relationships", rows: (await graph.links(types)).size }),
  };
}

/** Rows keyed by column. A node or a relationship is its properties, and a path is a list of both in turn. */
export async function answerOn(graph: GivenGraph, { query, parameters, ...bounds }: GivenQuery): Promise<Properties[]> {
  try {
    const statement = parse(query);
    const shown = new WeakMap<Node, Properties | undefined>();
    const plain = (value: Value): unknown => {
      if (Array.isArray(value)) return value.map(plain);
      if (value instanceof Map) return Object.fromEntries(Array.from(value, ([key, item]) => [key, plain(item)]));
      if (value instanceof Node) return shown.get(value) ?? plain(value.properties);
      if (value instanceof Relationship) return plain(value.properties);
      if (!(value instanceof Path)) return toJson(value);
      return value.nodes.flatMap((node, at) => [node, ...value.relationships.slice(at, at + 1)]).map(plain);
    };
    const options = { store: storeOf(graph, shown), parameters: mapOf(parameters), now: Date.now(), ...bounds };
    const { columns, rows, plan } = await runQuery(statement, options);
    if (plan) return plan.map((step) => ({ plan: step }));
    return rows.map((row) => Object.fromEntries(columns.map((column, at) => [column, plain(row[at] ?? null)])));
  } catch (error) {
    throw error instanceof QueryError ? queryFailure(query, error) : error;
  }
}
