import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { queryGivenGraph } from "../../features/cypher/index.ts";
import { filled } from "../../ops/define.ts";
import { skillsGraph } from "./graph.ts";
import { defineTool, jsonObject, objectIn } from "./tool.ts";

const MOST_ROWS = 1000;

/** The engine's advice names tools that this profile does not have. */
function ownAdvice(error: unknown): never {
  if (!(error instanceof CairnError && error.code === "query_refused")) throw error;
  const fix = "Read with MATCH, and make changes with nodes, relationships or env.";
  throw new CairnError(error.code, { kind: error.kind, message: error.message, fix, details: error.details });
}

export const query = defineTool({
  name: "query",
  summary: "Ask a read-only Cypher query.",
  guidance: `Labels: SKILL, KNOWLEDGE, SCRIPT and ENV, with the fields that nodes shows. Types: CONTAINS and RELATE_TO. \
Example: MATCH (:SKILL {name: $name})-[:CONTAINS]->(s:SCRIPT) RETURN s.name, s.function_signature`,
  access: "reader",
  input: z.object({
    cypher: filled(),
    parameters: jsonObject("The value of each $name"),
    limit: z.int().min(1).default(100).describe(`Rows. Default: 100, and at most ${MOST_ROWS}`),
  }),
  unread: () => ({ results: [], count: 0 }),
  async run(input, { graph, runtime, signal }) {
    const limit = Math.min(input.limit, MOST_ROWS);
    const results = await graph
      .readLong((view) =>
        queryGivenGraph(skillsGraph(view), {
          query: input.cypher,
          parameters: objectIn("parameters", input.parameters) ?? {},
          limits: { rows: limit, milliseconds: runtime.settings.cypherTimeout * 1000 },
          signal,
        }),
      )
      .catch(ownAdvice);
    return { results, count: results.length, limit };
  },
});
