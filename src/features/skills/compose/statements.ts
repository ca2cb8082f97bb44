import { childrenOf, type PythonSource, type SyntaxNode, type TextEdit } from "./source.ts";

function bare(node: SyntaxNode): SyntaxNode {
  const inner = node.name === "ParenthesizedExpression" ? childrenOf(node)[1] : undefined;
  return inner ? bare(inner) : node;
}

/** Whether the condition can hold only when the file is run as a program. */
function isGuard(source: PythonSource, condition: SyntaxNode): boolean {
  const [left, operator, right] = childrenOf(bare(condition));
  if (bare(condition).name !== "BinaryExpression" || !left || !operator || !right) return false;
  if (source.of(operator) === "and") return isGuard(source, left) || isGuard(source, right);
  const sides = [left, right].map((side) => source.of(bare(side)));
  const isMain = (side: string): boolean => /^[ru]?("|'|"""|''')__main__\1$/i.test(side);
  return source.of(operator) === "==" && sides.includes("__name__") && sides.some(isMain);
}

function parsed(node: SyntaxNode): boolean {
  let clean = true;
  node.cursor().iterate(({ type }) => {
    if (type.isError) clean = false;
  });
  return clean;
}

function guardsOf(source: PythonSource, statement: SyntaxNode): TextEdit[] {
  const parts = childrenOf(statement);
  return parts.flatMap((keyword, index) => {
    const [condition, body] = [parts[index + 1], parts[index + 2]];
    if (!["if", "elif"].includes(keyword.name) || !condition || !isGuard(source, condition)) return [];
    // Where the parser lost its way, the end of the body is a guess. So it stays, and never runs.
    if (!body || !parsed(statement)) return { from: condition.from, to: condition.to, text: " False" };
    const to = body.from + source.of(body).trimEnd().length;
    // `pass`, as the guard may be all that its block holds.
    return { from: keyword.from, to, text: parts.length === 3 ? "pass" : `${keyword.name} False: pass` };
  });
}

/** Takes out what is under `if __name__ == "__main__":`, at any depth. Its `elif` and `else` stay. */
export function withoutGuards(source: PythonSource): TextEdit[] {
  const edits: TextEdit[] = [];
  source.tree.iterate({
    enter({ name, node }) {
      if (name === "IfStatement") edits.push(...guardsOf(source, node));
    },
  });
  return edits;
}

/** Python takes `from __future__` only at the top of a file. */
export function futureImports(source: PythonSource): { statements: string[]; edits: TextEdit[] } {
  const found = childrenOf(source.tree.topNode)
    .flatMap((node) => (node.name === "StatementGroup" ? childrenOf(node) : node))
    .filter((node) => {
      const [keyword, module] = node.name === "ImportStatement" ? childrenOf(node) : [];
      return keyword?.name === "from" && module !== undefined && source.of(module) === "__future__";
    });
  return {
    statements: found.map((node) => source.of(node)),
    edits: found.map(({ from, to, parent }) => ({ from, to, text: parent?.name === "StatementGroup" ? "pass" : "" })),
  };
}

/** The file is written as UTF-8, whatever a script was once saved in. */
export function withoutEncoding(source: PythonSource): TextEdit[] {
  return source
    .lines()
    .slice(0, 2)
    .filter(({ from, text }) => /^\s*#.*coding[:=]/.test(text) && !source.stringAround(from))
    .map((line) => ({ ...line, text: "" }));
}
