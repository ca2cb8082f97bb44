import type cytoscape from "cytoscape";

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Font sizes at a zoom of 1, and the least that they may be on the screen. */
const NAME = { size: 14, least: 10.5 };
const RELATION = { size: 11, least: 10 };
/** Lines shrink no further than this, so that their colours and dashes can still be told. */
const LEAST_LINE_SCALE = 0.55;
/** In font sizes. The chosen node's name is placed before any other, so it has more room. */
const widestName = (node: cytoscape.NodeSingular): number => (node.hasClass("chosen") ? 24 : 9.5);
/** How much wider a bold name is. */
const BOLD = 1.15;

const overlap = (a: Box, b: Box): boolean =>
  2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;

/**
 * Keeps labels readable at any zoom, and shows as many as fit without covering each other: the chosen node's name, each
 * relation once, the other names, and then the other links. Returns how many names are left out.
 */
export function fitLabels(cy: cytoscape.Core, font: string): number {
  const [nameSize, relationSize] = [NAME, RELATION].map(({ size, least }) => Math.max(size, least / cy.zoom())) as [
    number,
    number,
  ];
  const ruler = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  ruler.font = `500 100px ${font}`;
  const widthOf = (element: cytoscape.SingularElementArgument): number =>
    ruler.measureText(element.data("label")).width / 100;
  const taken: Box[] = [];
  const shown = new Set<string>();

  function claim(id: string, boxes: Box[]): boolean {
    if (shown.has(id) || boxes.some((box) => taken.some((other) => overlap(box, other)))) return false;
    taken.push(...boxes);
    shown.add(id);
    return true;
  }

  function name(node: cytoscape.NodeSingular): boolean {
    const { x, y } = node.position();
    const width = (Math.min(widestName(node), widthOf(node) * (node.hasClass("chosen") ? BOLD : 1)) + 0.3) * nameSize;
    return claim(node.id(), [{ x, y: y + node.data("size") / 2 + 5 + nameSize / 2, width, height: 1.1 * nameSize }]);
  }

  /** Its label lies along the link, so it takes a row of small squares. */
  function relation(edge: cytoscape.EdgeSingular): boolean {
    const [from, to, middle] = [edge.source().position(), edge.target().position(), edge.midpoint()];
    const angle = Math.atan2(to.y - from.y, to.x - from.x);
    const length = Math.ceil(widthOf(edge));
    const squares = Array.from({ length }, (_, index) => {
      const along = (index - (length - 1) / 2) * relationSize;
      const [x, y] = [middle.x + along * Math.cos(angle), middle.y + along * Math.sin(angle)];
      return { x, y, width: relationSize, height: relationSize };
    });
    return claim(edge.id(), squares);
  }

  const nodes = cy
    .nodes()
    .toArray()
    .sort((a, b) => b.data("size") - a.data("size"));
  const edges = [...cy.edges(".near").toArray(), ...cy.edges().not(".near").edges().toArray()];
  for (const node of [...cy.nodes(".chosen").toArray(), ...nodes.slice(0, 1)]) name(node);
  const told = new Set<string>();
  for (const edge of edges) if (!told.has(edge.data("label")) && relation(edge)) told.add(edge.data("label"));
  for (const node of nodes) name(node);
  for (const edge of edges) relation(edge);

  cy.batch(() => {
    for (const node of nodes) node.data({ font: nameSize, widest: widestName(node) * nameSize });
    cy.edges().data({ font: relationSize, scale: Math.max(1, LEAST_LINE_SCALE / cy.zoom()) });
    for (const element of [...nodes, ...edges]) element.toggleClass("labelled", shown.has(element.id()));
  });
  return nodes.filter((node) => !shown.has(node.id())).length;
}
