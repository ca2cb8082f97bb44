import type { Result } from "../../lib/api.ts";
import { words } from "../../lib/format.ts";

interface Starter {
  title: string;
  q: string;
}

/** Any stored name as a label or a type. */
function quoted(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;
}

/** First queries, about the commonest things in the project. */
export function startersFor({ labels, shapes }: Result<"cypherSchema">): Starter[] {
  const label = labels.find((one) => one.label === shapes.find(({ type }) => type === "HAS_FACT")?.from);
  const shape = shapes.find(({ type }) => type !== "HAS_FACT");
  const starters = [
    {
      title: "Count entities by type",
      q: "MATCH (n:Entity)\nRETURN n.type AS type, count(*) AS entities\nORDER BY entities DESC",
    },
    label && {
      title: `Each ${label.type ?? label.label}, with its facts`,
      q: `MATCH (n:${quoted(label.label)})\nRETURN n, [(n)-[:HAS_FACT]->(f) | f.text] AS facts\nLIMIT 25`,
    },
    shape && {
      title: `Follow “${words(shape.type)}”`,
      q: `MATCH (a:${quoted(shape.from)})-[r:${quoted(shape.type)}]->(b:${quoted(shape.to)})\nRETURN a, r, b\nLIMIT 50`,
    },
    shape && {
      title: "The most linked entities",
      q: "MATCH (n:Entity)--(:Entity)\nRETURN n, count(*) AS links\nORDER BY links DESC\nLIMIT 10",
    },
    {
      title: "Learned in the last week",
      q: "MATCH (n:Entity)-[r]->(m)\nWHERE datetime(r.learnedAt) > datetime() - duration('P7D')\nRETURN n, r, m, r.learnedAt AS learned\nORDER BY learned DESC\nLIMIT 50",
    },
  ];
  return starters.filter((starter) => starter !== undefined);
}
