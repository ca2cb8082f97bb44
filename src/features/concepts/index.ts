import type { Feature } from "../../ops/feature.ts";
import { conceptTables } from "./tables.ts";

export * from "./concepts.ts";
export type { ConceptLink, ConceptRecord } from "./tables.ts";

/** The abstractions that entities and predicates come under. Extraction adds them, and recall follows them. */
export const concepts: Feature = { tables: conceptTables };
