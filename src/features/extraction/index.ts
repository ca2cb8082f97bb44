import { extractionService } from "../../knowledge/extraction.ts";
import { searchService } from "../../knowledge/search.ts";
import type { Feature } from "../../ops/feature.ts";
import { offer } from "../../ops/services.ts";
import { indexerService } from "../recall/index.ts";
import { extractNext, extractSubmit } from "./caller/tools.ts";
import { pipeline } from "./pipeline/service.ts";
import { stageJobs } from "./pipeline/stages.ts";
import { dropsDdl, runTables } from "./pipeline/tables.ts";
import { extract, extractions } from "./tools.ts";

export { addConcepts, type NewConcept } from "./concepts/add.ts";
export { countConcepts, findConcepts } from "./concepts/find.ts";
export * from "./extractor.ts";
export { type AdoptedRun, type AdoptedStage, adoptRuns } from "./pipeline/adopt.ts";
export { projectOfStage, stageOfJob, waitingJob } from "./pipeline/delivery.ts";
export { describeRun, type ShownRun, showRun } from "./pipeline/present.ts";
export { readRun, textOfRun } from "./pipeline/runs.ts";

export { jobOfStage, rerun, startRun } from "./pipeline/start.ts";
export * from "./run.ts";
export { ALL_READ, extract, extractions } from "./tools.ts";
export { countTriples } from "./triples/counts.ts";
export { SEARCH_TYPES } from "./triples/fusion.ts";
export { searchTriples } from "./triples/search.ts";
export type { StoredTriple } from "./triples/triple.ts";

export const extraction: Feature = {
  toolset: { name: "extraction", tools: [extract, extractNext, extractSubmit, extractions] },
  jobs: stageJobs,
  tables: runTables,
  migrations: [{ version: 2, ddl: dropsDdl }],
  offers: [offer(extractionService, () => pipeline)],
  needs: [searchService, indexerService],
};
