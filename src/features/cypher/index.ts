import type { Feature } from "../../ops/feature.ts";
import { cypher as query } from "./tools/cypher.ts";
import { cypherSchema } from "./tools/cypher-schema.ts";
import type { answerOn } from "./tools/given-graph.ts";

export type { GivenGraph, GivenLink, GivenNode, Listing } from "./tools/given-graph.ts";

/** Answers a query on a graph that the caller supplies. The engine loads on first use. */
export const queryGivenGraph: typeof answerOn = async (graph, query) =>
  (await import("./tools/given-graph.ts")).answerOn(graph, query);

const INSTRUCTIONS =
  "For counts, patterns and paths, which recall cannot answer, call cypher_schema once and then cypher.";

export const cypher: Feature = {
  toolset: { name: "cypher", tools: [query, cypherSchema], instructions: INSTRUCTIONS },
};
