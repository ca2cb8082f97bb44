import { groupBy } from "../../../base/lists.ts";
import { count } from "../../../base/text.ts";
import { optionalAsOf } from "../../../base/time.ts";
import { defineOp } from "../../../ops/define.ts";
import { hint } from "../../../ops/hints.ts";
import { spelt } from "./notation.ts";
import { schemaInput, schemaOutput } from "./shapes.ts";

const MOST_LISTED = 100;
const MOST_SHAPES = 40;

const counted = (name: string, uses: number): string => `${spelt(name)} ${uses}`;

export const cypherSchema = defineOp({
  name: "cypher_schema",
  summary:
    "List the labels, relationship types, property keys and common shapes that Cypher can ask about, with counts.",
  access: "reader",
  cli: { examples: [""] },
  input: schemaInput,
  output: schemaOutput,

  async run(input, { graph, runtime, notice }) {
    const asOf = optionalAsOf(input.asOf);
    const { Snapshot } = await import("../tables/snapshot.ts");
    const { survey } = await import("../tables/survey.ts");
    const found = await graph.readLong((view) =>
      survey(new Snapshot(view, asOf ?? view.now, runtime.settings.cypherTimeout * 1000)),
    );
    if (!found.complete)
      notice("Time ran out, so only the oldest facts were counted. Raise CAIRN_CYPHER_TIMEOUT for all.");
    function commonest<T>(items: T[], noun: string, most = MOST_LISTED): T[] {
      if (items.length > most) notice(`Only the commonest ${most} of ${count(items.length, noun)} are listed.`);
      return items.slice(0, most);
    }
    return {
      labels: commonest(found.labels, "label"),
      relationshipTypes: commonest(found.relationshipTypes, "relationship type"),
      propertyKeys: commonest(found.propertyKeys, "property key"),
      shapes: commonest(found.shapes, "shape", MOST_SHAPES),
    };
  },

  text({ labels, relationshipTypes, propertyKeys, shapes }) {
    if (labels.length === 0) return hint("This project is empty.");
    const stored = (type?: string): string => (type === undefined ? "" : ` (type ${JSON.stringify(type)})`);
    return [
      `Labels: ${labels.map(({ label, type, count }) => counted(label, count) + stored(type)).join(", ")}`,
      `Relationship types: ${relationshipTypes.map(({ type, count }) => counted(type, count)).join(", ") || "none"}`,
      ...[...groupBy(propertyKeys, ({ on }) => on)].map(
        ([on, keys]) => `${on} properties: ${keys.map(({ key, count }) => counted(key, count)).join(", ")}`,
      ),
      ...shapes.map(({ from, type, to, count }) => `(:${spelt(from)})-[:${spelt(type)}]->(:${spelt(to)}) ${count}`),
    ].join("\n");
  },
});
