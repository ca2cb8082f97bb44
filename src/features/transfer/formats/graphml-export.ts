import { byPosition, groupBy } from "../../../base/lists.ts";
import { subdomainOf } from "../../../graph/entities.ts";
import { holdsAt } from "../../../graph/facts.ts";
import type { Entity, Fact } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import type { Exporter } from "./format.ts";
import { draw, observationsAbout } from "./graph-pages.ts";

/** Gephi shows `label`, and has an edge column of its own named `source`. Lists are JSON. */
const KEYS = {
  node: ["label", "type", "tags", "subdomain", "observations", "placeholder"],
  edge: ["label", "validFrom", "validUntil", "factSource"],
} as const;

type GraphmlElement = keyof typeof KEYS;
type Values<E extends GraphmlElement> = Partial<Record<(typeof KEYS)[E][number], string | null>>;

const OPENING = [
  '<?xml version="1.0" encoding="UTF-8"?>',
  '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
  ...Object.entries(KEYS).flatMap(([element, names]) =>
    names.map((name) => `  <key id="${element}_${name}" for="${element}" attr.name="${name}" attr.type="string"/>`),
  ),
  '  <graph edgedefault="directed">\n',
].join("\n");

/** XML 1.0 cannot hold most control characters, even as references. Line breaks are references, to keep an element on one line. */
function xmlText(text: string): string {
  return text
    .replace(/[^\t\n\r -\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd")
    .replace(/[&<>\r\n\u2028\u2029]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

function element<E extends GraphmlElement>(name: E, attributes: string, values: Values<E>): string {
  const data = Object.entries<string | null | undefined>(values).flatMap(([key, value]) =>
    value ? `<data key="${name}_${key}">${xmlText(value)}</data>` : [],
  );
  return `    <${name} ${attributes}>${data.join("")}</${name}>\n`;
}

async function nodes(entities: Entity[], view: View): Promise<string[]> {
  const current = (await observationsAbout(view, entities)).filter((fact) => holdsAt(fact, view.now));
  const observed = groupBy(current.sort(byPosition), (fact) => fact.subject_id);
  return entities.map((entity) =>
    element("node", `id="n${entity.id}"`, {
      label: entity.name,
      type: entity.type,
      tags: entity.tags,
      subdomain: subdomainOf(entity),
      observations: JSON.stringify((observed.get(entity.id) ?? []).map(({ text }) => text)),
      placeholder: entity.hidden ? "true" : null,
    }),
  );
}

function edge(link: Fact): string {
  return element("edge", `id="e${link.id}" source="n${link.subject_id}" target="n${link.object_id}"`, {
    label: link.predicate,
    validFrom: link.valid_from,
    validUntil: link.valid_until,
    factSource: link.source,
  });
}

export const graphmlExporter: Exporter = {
  mediaType: "application/graphml+xml",
  extension: "graphml",
  toStream: (context) =>
    context.graph.read((view) =>
      draw(view, context, { opening: OPENING, nodes, edge, closing: "  </graph>\n</graphml>\n" }),
    ),
};
