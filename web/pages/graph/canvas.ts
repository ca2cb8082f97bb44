// The drawing libraries are imported only from here, so that they load only when a map is drawn.
import cytoscape from "cytoscape";
import { HUES, hueOf, words } from "../../lib/format.ts";
import { fitLabels } from "./labels.ts";
import { arrange } from "./layout.ts";
import { type Drawing, lineOf } from "./model.ts";

const MOST_ZOOM = 1.1;
/** Labels are fitted once a zoom or a drag has rested for this long. */
const REST_MS = 80;

interface Listeners {
  onTap(id: string): void;
  /** How many names there is no room for at this zoom. */
  onUnnamed(count: number): void;
}

const dashesOf = (edge: cytoscape.EdgeSingular): number[] =>
  (edge.data("stroke") === "dotted" ? [3, 5] : [14, 7]).map((length) => length * edge.data("scale"));

function styles(): cytoscape.StylesheetJson {
  const page = getComputedStyle(document.documentElement);
  const colour = (name: string): string => page.getPropertyValue(`--${name}`).trim();
  const text = {
    "font-family": page.fontFamily,
    "text-outline-color": colour("card"),
    "text-outline-width": (element: cytoscape.SingularElementArgument) => (element.data("font") ?? 0) / 5,
  };
  return [
    {
      selector: "node",
      style: {
        ...text,
        width: "data(size)",
        height: "data(size)",
        color: colour("ink"),
        "font-weight": 500,
        "text-valign": "bottom",
        "text-margin-y": 5,
        "text-wrap": "ellipsis",
        "background-color": colour("line-strong"),
        "border-width": 2,
        "border-color": colour("card"),
        "overlay-opacity": 0,
      },
    },
    ...Array.from({ length: HUES }, (_, hue) => ({
      selector: `node[hue = ${hue}]`,
      style: { "background-color": colour(`hue-${hue}`) },
    })),
    {
      selector: "edge",
      style: {
        ...text,
        width: (edge: cytoscape.EdgeSingular) => (edge.hasClass("near") ? 2.2 : 1.6) * edge.data("scale"),
        // Cytoscape takes a function for the whole list, though its types allow one only for each length.
        "line-dash-pattern": dashesOf as unknown as number[],
        color: colour("muted"),
        "text-rotation": "autorotate",
        "curve-style": "bezier",
        "target-arrow-shape": "triangle",
        "arrow-scale": 0.8,
        events: "no",
      },
    },
    ...Array.from({ length: HUES }, (_, hue) => ({
      selector: `edge[hue = ${hue}]`,
      style: { "line-color": colour(`hue-${hue}`), "target-arrow-color": colour(`hue-${hue}`) },
    })),
    { selector: "edge[stroke != 'solid']", style: { "line-style": "dashed" } },
    {
      selector: "node.labelled",
      style: { label: "data(label)", "font-size": "data(font)", "text-max-width": "data(widest)" },
    },
    { selector: "edge.labelled", style: { label: "data(label)", "font-size": "data(font)", "z-index": 1 } },
    { selector: "node.chosen", style: { "outline-width": 2.5, "outline-color": colour("accent"), "font-weight": 700 } },
  ];
}

export class Canvas {
  readonly #cy: cytoscape.Core;
  readonly #listeners: Listeners;
  #resting?: ReturnType<typeof setTimeout>;

  constructor(container: HTMLElement, listeners: Listeners) {
    this.#listeners = listeners;
    this.#cy = cytoscape({
      container,
      style: styles(),
      minZoom: 0.04,
      maxZoom: 2.5,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    let width = container.clientWidth;
    this.#cy.on("resize", () => {
      if (width === container.clientWidth) return;
      width = container.clientWidth;
      this.fit();
    });
    this.#cy.on("tap", "node", (event) => listeners.onTap(event.target.id()));
    this.#cy.on("zoom dragfree", () => {
      clearTimeout(this.#resting);
      this.#resting = setTimeout(() => this.#label(), REST_MS);
    });
    this.#cy.on("mouseover mouseout", "node", ({ type }) =>
      container.classList.toggle("pointing", type === "mouseover"),
    );
  }

  /** Draws the map. What is there already stays where it is, unless `afresh` and the nodes are others. */
  show(drawing: Drawing, { refit, afresh }: { refit: boolean; afresh: boolean }): void {
    const { nodes, links } = drawing;
    const cy = this.#cy;
    const wanted = new Set([...nodes, ...links].map(({ id }) => id));
    const moved = links.filter(({ id, from, to }) => {
      const edge = cy.getElementById(id);
      return edge.nonempty() && (edge.data("source") !== from || edge.data("target") !== to);
    });
    for (const { id } of moved) wanted.delete(id);
    const before = cy.nodes().length;
    cy.remove(cy.elements().filter((element) => !wanted.has(element.id())));
    const placed = new Map(cy.nodes().map((node) => [node.id(), { ...node.position() }]));
    if (afresh && (placed.size < before || placed.size < nodes.length)) placed.clear();
    const heaviest = Math.max(25, ...nodes.map(({ weight }) => weight));
    const elements = [
      ...nodes.map(({ id, name, type, weight }) => ({
        id,
        label: name,
        hue: type ? hueOf(type) : -1,
        size: 16 + 26 * Math.sqrt(Math.max(0, weight) / heaviest),
      })),
      ...links.map(({ id, from, to, relation }) => ({
        id,
        source: from,
        target: to,
        label: words(relation),
        scale: 1,
        ...lineOf(drawing, relation),
      })),
    ];
    cy.batch(() => {
      for (const data of elements) {
        const drawn = cy.getElementById(data.id);
        if (drawn.empty()) cy.add({ data });
        else drawn.data(data);
      }
    });
    if (placed.size < nodes.length) {
      const places = arrange(drawing, placed, Math.min(2, Math.max(0.5, cy.width() / Math.max(1, cy.height()))));
      cy.batch(() => {
        for (const [id, place] of places) cy.getElementById(id).position(place);
      });
    }
    if (placed.size === 0 || refit) this.fit();
  }

  /** Picks out the chosen node and its links. */
  mark(chosen: string | undefined): void {
    const cy = this.#cy;
    cy.batch(() => {
      cy.elements().removeClass("chosen near");
      cy.getElementById(chosen ?? "")
        .addClass("chosen")
        .connectedEdges()
        .addClass("near");
    });
    this.#label();
  }

  #label(): void {
    clearTimeout(this.#resting);
    this.#listeners.onUnnamed(fitLabels(this.#cy, getComputedStyle(document.documentElement).fontFamily));
  }

  fit(): void {
    const cy = this.#cy.resize();
    // Names keep their size on the screen, so their room is counted there.
    const { x1, y1, w, h } = cy.nodes().boundingBox({ includeLabels: false });
    const zoom = Math.max(cy.minZoom(), Math.min(MOST_ZOOM, (cy.width() - 130) / w, (cy.height() - 80) / h));
    cy.viewport({
      zoom,
      pan: { x: cy.width() / 2 - zoom * (x1 + w / 2), y: cy.height() / 2 - 10 - zoom * (y1 + h / 2) },
    });
  }

  zoom(by: number): void {
    const cy = this.#cy;
    cy.zoom({ level: cy.zoom() * by, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  restyle(): void {
    this.#cy.style(styles());
  }

  destroy(): void {
    clearTimeout(this.#resting);
    this.#cy.destroy();
  }
}
