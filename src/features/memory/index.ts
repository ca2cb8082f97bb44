import { extractionService } from "../../knowledge/extraction.ts";
import { searchService } from "../../knowledge/search.ts";
import type { Feature } from "../../ops/feature.ts";
import { explore } from "./explore.ts";
import { forget } from "./forget.ts";
import { history } from "./history.ts";
import { ingest } from "./ingest.ts";
import { open } from "./open.ts";
import { predicates } from "./predicates.ts";
import { remember } from "./remember.ts";
import { revise } from "./revise.ts";
import { status } from "./status.ts";
import { undo } from "./undo.ts";

export { ingest } from "./ingest.ts";
export { open } from "./open.ts";

export const memory: Feature = {
  tools: [remember, ingest, open, explore, revise, forget, history, undo, status],
  commands: [predicates],
  needs: [searchService, extractionService],
};
