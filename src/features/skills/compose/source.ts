import { parser } from "@lezer/python";

type Tree = ReturnType<typeof parser.parse>;
export type SyntaxNode = Tree["topNode"];

export interface TextEdit {
  from: number;
  to: number;
  text: string;
}

/** Python text with its syntax tree. Text that does not parse still has one, and Python reports the mistake. */
export class PythonSource {
  readonly text: string;
  readonly tree: Tree;

  constructor(text: string) {
    this.text = text;
    this.tree = parser.parse(text);
  }

  of({ from, to }: SyntaxNode): string {
    return this.text.slice(from, to);
  }

  lines(): { from: number; to: number; text: string }[] {
    let next = 0;
    return this.text.split("\n").map((text) => {
      const from = next;
      next += text.length + 1;
      return { from, to: from + text.length, text };
    });
  }

  /** The string literal that began before this position and goes on after it. */
  stringAround(position: number): SyntaxNode | undefined {
    const node = this.tree.resolveInner(position, 0);
    return node.name === "String" || node.name === "FormatString" ? node : undefined;
  }

  /** An edit that starts inside an earlier one is dropped. */
  edited(edits: readonly TextEdit[]): string {
    let [result, done] = ["", 0];
    for (const { from, to, text } of [...edits].sort((a, b) => a.from - b.from || b.to - a.to)) {
      if (from < done) continue;
      result += this.text.slice(done, from) + text;
      done = to;
    }
    return result + this.text.slice(done);
  }
}

export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) {
    if (child.name !== "Comment") children.push(child);
  }
  return children;
}

/** With no BOM, Unix line ends, and its first statement at the margin. Strings keep their indentation. */
export function readSource(given: string): PythonSource {
  const source = new PythonSource(given.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"));
  const margin = /^([ \t]*)[^\s#]/m.exec(source.text)?.[1];
  if (!margin) return source;
  const indented = source.lines().filter(({ from, text }) => text.startsWith(margin) && !source.stringAround(from));
  return new PythonSource(source.edited(indented.map(({ from }) => ({ from, to: from + margin.length, text: "" }))));
}
