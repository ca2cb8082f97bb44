import { compile } from "../../../../src/features/cypher/expressions/compile.ts";
import type { Context } from "../../../../src/features/cypher/run/context.ts";
import { runQuery } from "../../../../src/features/cypher/run/query.ts";
import type { Expression, Labels, Pattern } from "../../../../src/features/cypher/syntax/ast.ts";
import { parse } from "../../../../src/features/cypher/syntax/parse.ts";
import type { Node, Relationship, ValueMap } from "../../../../src/features/cypher/values/value.ts";
import { MemoryStore } from "../memory-store.ts";

export const NOW = Date.UTC(2026, 2, 15, 12);

/** A graph made by scripts of CREATE and read clauses. A script may also DELETE one relationship variable. */
export async function createGraph(...scripts: string[]) {
  const store = new MemoryStore();
  for (const script of scripts) await runScript(store, script);
  return store;
}

async function runScript(store: MemoryStore, script: string) {
  const [deletion = "", deleted] = /\bDELETE (\w+)/.exec(script) ?? [];
  const text = script.replace(deletion, "");
  let rows: ValueMap[] = [new Map()];
  let reads = "";
  for (const clause of parse(text).query.parts[0]) {
    if (clause.kind !== "refused") {
      reads += ` ${text.slice(clause.start, clause.end)}\n`;
      continue;
    }
    if (!clause.patterns) throw new Error(`A set-up cannot ${clause.keyword}.`);
    if (reads) rows = await read(store, rows, reads);
    reads = "";
    for (const row of rows) for (const pattern of clause.patterns) await create(store, pattern, row);
  }
  if (deleted) for (const row of rows) store.removeRelationship(row.get(deleted) as Relationship);
}

/** Feeds the rows through read clauses. */
async function read(store: MemoryStore, rows: ValueMap[], clauses: string) {
  const variables = [...(rows[0]?.keys() ?? [])].map((name) => `, _row.${name} AS ${name}`).join("");
  const result = await runQuery(`UNWIND $rows AS _row WITH 0 AS _${variables} ${clauses} RETURN *`, {
    store,
    parameters: new Map([["rows", rows]]),
    now: NOW,
  });
  return result.rows.map(
    (values) => new Map(result.columns.flatMap((name, i) => (name === "_" ? [] : [[name, values[i]] as const]))),
  );
}

async function create(store: MemoryStore, pattern: Pattern, row: ValueMap) {
  const context = { store, parameters: new Map(), now: NOW, budget: { tick() {}, allocate() {}, hold() {} } };
  const evaluate = async (map?: Expression) => {
    const entries = map ? ((await compile(map)(row, context as Context)) as ValueMap) : [];
    return new Map([...entries].filter(([, value]) => value !== null));
  };

  const nodes: Node[] = [];
  for (const { variable, labels, properties } of pattern.nodes) {
    const bound = variable && (row.get(variable) as Node);
    const node = bound || store.addNode(labelNames(labels), await evaluate(properties));
    if (variable) row.set(variable, node);
    nodes.push(node);
  }
  for (const [i, { variable, types, direction, properties }] of pattern.steps.entries()) {
    const [from, to] = direction === "in" ? [nodes[i + 1], nodes[i]] : [nodes[i], nodes[i + 1]];
    const relationship = store.addRelationship(types[0], from, to, await evaluate(properties));
    if (variable) row.set(variable, relationship);
  }
}

function labelNames(labels?: Labels): string[] {
  if (labels?.kind === "label") return [labels.name];
  return labels?.kind === "and" ? labels.operands.flatMap(labelNames) : [];
}
