import { type Drawing, linksAt } from "../graph/model.ts";
import type { Figures } from "../graph/node-list.tsx";
import { type End, formOf, wordsOf } from "./values.ts";

/** `type` is empty for a fact, and for the end of a relationship that was returned without its node. */
export type FoundNode = Drawing["nodes"][number] & { entity: boolean };

export interface Found extends Drawing {
  nodes: FoundNode[];
  /** How many nodes the rows hold, drawn or not. */
  total: number;
  figures?: Figures;
}

const MOST_DRAWN = 300;

function nodeIdOf(value: unknown): string | undefined {
  const form = typeof value === "object" && value !== null ? formOf(value) : undefined;
  return form?.$type === "node" ? `n${form.id}` : undefined;
}

/** The columns of numbers, if each row is about a node of its own, as those of `RETURN c, count(p)` are. */
function ownNumbers(rows: unknown[][]): { columns: number[]; byNode: Map<string, (number | null)[]> } | undefined {
  const cellsOf = (at: number): unknown[] => rows.map((row) => row[at]).filter((cell) => cell !== null);
  const filled = [...(rows[0]?.keys() ?? [])].filter((at) => cellsOf(at).length > 0);
  const columns = filled.filter((at) => cellsOf(at).every((cell) => typeof cell === "number"));
  const [about, second] = filled.filter((at) => cellsOf(at).every(nodeIdOf));
  if (about === undefined || second !== undefined || columns.length === 0) return undefined;
  const byNode = new Map(
    rows.map((row) => [nodeIdOf(row[about]) ?? "", columns.map((at) => row[at] as number | null)]),
  );
  return byNode.size === rows.length ? { columns, byNode } : undefined;
}

/** The nodes and relationships anywhere in the rows, each once. */
export function foundIn({ columns, rows }: { columns: string[]; rows: unknown[][] }): Found {
  const nodes = new Map<string, FoundNode>();
  const links = new Map<string, Drawing["links"][number]>();

  function addNode({ id: number, name }: End, whole?: ReturnType<typeof wordsOf>): string {
    const id = `n${number}`;
    if (whole || !nodes.has(id)) {
      nodes.set(id, {
        id,
        name: name ?? whole?.text ?? "A fact",
        type: whole?.type ?? "",
        entity: name !== null,
        weight: 0,
      });
    }
    return id;
  }

  function visit(value: unknown): void {
    if (typeof value !== "object" || value === null) return;
    const form = formOf(value);
    if (form.$type === "map") Object.values(form.entries).forEach(visit);
    else if (form.$type === "path") [...form.nodes, ...form.relationships].forEach(visit);
    else if (form.$type === "node") addNode({ id: form.id, name: wordsOf(form).name ?? null }, wordsOf(form));
    else
      links.set(`r${form.id}`, {
        id: `r${form.id}`,
        from: addNode(form.from),
        to: addNode(form.to),
        relation: form.type,
      });
  }

  visit(rows);
  const drawn = new Map([...nodes].slice(0, MOST_DRAWN));
  const among = [...links.values()].filter(({ from, to }) => drawn.has(from) && drawn.has(to));
  const drawing = {
    nodes: [...drawn.values()],
    links: among,
    relations: [...new Set(among.map((link) => link.relation))],
  };
  const own = ownNumbers(rows);
  const linked = linksAt(drawing);
  for (const node of drawing.nodes)
    node.weight = (own ? own.byNode.get(node.id)?.[0] : linked.get(node.id)?.length) ?? 0;
  const figures = own && {
    title: own.columns.map((at) => columns[at]).join(" · "),
    values: new Map([...own.byNode].map(([id, numbers]) => [id, numbers.map((one) => one ?? "null").join(" · ")])),
  };
  return { ...drawing, total: nodes.size, figures };
}
