/** Anything but letters, digits and plain punctuation becomes a character code, so that no name is read as syntax. */
function label(text: string): string {
  const safe = text.replace(/[^\p{L}\p{N}\p{M} .,'_-]|^ | $/gu, (symbol) => `#${symbol.codePointAt(0)};`);
  return `"${safe || "#32;"}"`.replace(/(direction) /gi, "$1#32;");
}

/** The lines of a diagram. Nodes go by numbers. */
export const mermaidLine = {
  opening: "flowchart LR",
  node: (node: number, name: string): string => `  n${node}[${label(name)}]`,
  /** The missing end of a relation, which is drawn rounded. */
  placeholder: (node: number, name: string): string => `  n${node}(${label(name)})`,
  link: (from: number, relation: string, to: number): string => `  n${from} -->|${label(relation)}| n${to}`,
};

export function flowchart(
  names: readonly string[],
  links: readonly { from: string; relation: string; to: string }[],
): string {
  const nodes = new Map<string, number>();
  for (const name of [...names, ...links.flatMap(({ from, to }) => [from, to])]) {
    if (!nodes.has(name)) nodes.set(name, nodes.size);
  }
  return [
    mermaidLine.opening,
    ...[...nodes].map(([name, node]) => mermaidLine.node(node, name)),
    ...links.map(({ from, relation, to }) => mermaidLine.link(nodes.get(from) ?? 0, relation, nodes.get(to) ?? 0)),
  ].join("\n");
}
