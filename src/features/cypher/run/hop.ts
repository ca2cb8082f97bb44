import { QueryError } from "../errors.ts";
import type { Direction, Located } from "../syntax/ast.ts";
import { describe } from "../values/types.ts";
import { Node, Path, Relationship, type Value } from "../values/value.ts";
import { Adjacency, farEnd } from "./adjacency.ts";
import type { Bindings } from "./context.ts";
import { batchwise, each, extend, type QueryRun, type RowStage, rowwise } from "./rows.ts";

/** A step of a pattern, in the direction in which it is walked. The strings name variables. */
export interface Hop {
  from: string;
  via: string;
  to: string;
  direction: Direction;
  types: string[];
  /** Relationships, and lists of them, that the same MATCH has already used. */
  used: string[];
  at: Located;
}

const MOST_UPCOMING = 8192;

function misfit(name: string, value: Value, wanted: string, at: Located): QueryError {
  const message = `The pattern needs \`${name}\` to be a ${wanted}, not ${describe(value)}.`;
  return new QueryError("TypeError", message, "Use a new variable in the pattern, and compare in WHERE.", at);
}

/** Undefined for a null, which matches nothing. */
export function nodeAt(row: Bindings, name: string, at: Located): Node | undefined {
  const value = row.get(name) ?? null;
  if (value === null || value instanceof Node) return value ?? undefined;
  throw misfit(name, value, "node", at);
}

function nodesAt(rows: readonly Bindings[], name: string): Node[] {
  return rows.map((row) => row.get(name)).filter((value) => value instanceof Node);
}

/** The nodes from which a hop is about to be taken, for these rows and for those of a subquery's peers. */
export function likelyStarts(rows: readonly Bindings[], { from }: Hop, { peers, upcoming }: QueryRun): Node[] {
  const announced = upcoming.get(from) ?? [];
  upcoming.delete(from);
  return [...nodesAt(rows, from), ...nodesAt(peers, from), ...announced];
}

function relationshipsAt(row: Bindings, name: string): Relationship[] {
  const value = row.get(name);
  return (Array.isArray(value) ? value : [value]).filter((item) => item instanceof Relationship);
}

export function usedIds(row: Bindings, { used }: Hop): Set<number> {
  return new Set(used.flatMap((name) => relationshipsAt(row, name).map(({ id }) => id)));
}

/** Binds a node, or checks it against the one that is bound. */
export function bind(row: Map<string, Value>, name: string, node: Node, at: Located): boolean {
  if (row.has(name)) return nodeAt(row, name, at)?.id === node.id;
  row.set(name, node);
  return true;
}

function cross(row: Bindings, hop: Hop, start: Node, relationship: Relationship): Bindings | undefined {
  for (const name of hop.used) {
    const used = row.get(name);
    const same = (item: Value | undefined) => item instanceof Relationship && item.id === relationship.id;
    if (Array.isArray(used) ? used.some(same) : same(used)) return undefined;
  }
  const next = extend(row, hop.via, relationship);
  const fits = bind(next, hop.from, start, hop.at) && bind(next, hop.to, farEnd(relationship, start), hop.at);
  return fits ? next : undefined;
}

/** Follows one relationship from a bound node. */
export function expand(hop: Hop): RowStage {
  const adjacency = new Adjacency(hop.direction, hop.types);
  const read = async (start: Node, likely: Node[], run: QueryRun): Promise<Relationship[]> => {
    const found = await adjacency.read(start, likely, run);
    if (run.peers.length > 1) {
      const reached = [...new Set(likely)].flatMap(
        (near) => adjacency.known(near)?.map((via) => farEnd(via, near)) ?? [],
      );
      run.upcoming.set(hop.to, reached.slice(0, MOST_UPCOMING));
    }
    return found;
  };
  return batchwise(async function* (rows, output, run) {
    for (const row of rows) {
      const start = nodeAt(row, hop.from, hop.at);
      if (!start) continue;
      const make = (relationship: Relationship) => cross(row, hop, start, relationship);
      const known = adjacency.known(start);
      const likely = known ? [] : likelyStarts(rows, hop, run);
      if (known || likely.length > 1) {
        yield* each(known ?? (await read(start, likely, run)), output, run, make);
      } else {
        // A lone node may be a hub, of which a LIMIT needs little.
        for await (const found of run.store.expand([start], hop.direction, hop.types)) {
          yield* each(found, output, run, make);
        }
      }
    }
  });
}

/** Each way in which the relationships can be walked. */
function* ways(relationships: Relationship[], direction: Direction): Generator<[Node, Relationship]> {
  for (const relationship of relationships) {
    const { from, to } = relationship;
    yield [direction === "in" ? to : from, relationship];
    if (direction === "both" && from.id !== to.id) yield [to, relationship];
  }
}

/** Binds both ends of the relationships that `source` gives for a row. */
export function ends(
  hop: Hop,
  source: (row: Bindings, run: QueryRun) => AsyncIterable<Relationship[]> | Iterable<Relationship[]>,
): RowStage {
  return batchwise(async function* (rows, output, run) {
    for (const row of rows) {
      for await (const found of source(row, run)) {
        yield* each(ways(found, hop.direction), output, run, (way) => cross(row, hop, ...way));
      }
    }
  });
}

export function boundRelationship(row: Bindings, { via, types, at }: Hop): Relationship[][] {
  const value = row.get(via) ?? null;
  if (value === null) return [];
  if (!(value instanceof Relationship)) throw misfit(via, value, "relationship", at);
  return types.length === 0 || types.includes(value.type) ? [[value]] : [];
}

export function pathOf(row: Bindings, first: string, steps: string[]): Path | null {
  let node = row.get(first);
  if (!(node instanceof Node)) return null;
  const nodes = [node];
  const relationships = steps.flatMap((name) => relationshipsAt(row, name));
  for (const relationship of relationships) {
    node = farEnd(relationship, node);
    nodes.push(node);
  }
  return new Path(nodes, relationships);
}

export function namePath(variable: string, first: string, steps: string[]): RowStage {
  return rowwise((row, run) => {
    const path = pathOf(row, first, steps);
    run.budget.allocate("list", path?.nodes.length ?? 0);
    return extend(row, variable, path);
  });
}
