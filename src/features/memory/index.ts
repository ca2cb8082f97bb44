import { extractionService } from "../../knowledge/extraction.ts";
import { searchService } from "../../knowledge/search.ts";
import type { Feature } from "../../ops/feature.ts";
import { explore } from "./explore.ts";
import { forget } from "./forget.ts";
import { history, withHistory } from "./history.ts";
import { ingest } from "./ingest.ts";
import { journal } from "./journal.ts";
import { open } from "./open.ts";
import { predicates } from "./predicates.ts";
import { remember } from "./remember.ts";
import { revise } from "./revise.ts";
import { everKnown, reachingShared } from "./shared-project.ts";
import { status } from "./status.ts";
import { undo } from "./undo.ts";
import { undoPreview } from "./undo-preview.ts";

export { removePassages, removeSource } from "./forget.ts";
export { describeStored, ingest } from "./ingest.ts";
export { open } from "./open.ts";

export const memory: Feature = {
  tools: [
    reachingShared(remember, { lists: ["facts"], fields: ["replaces"] }),
    ingest,
    open,
    reachingShared(explore, { fields: ["from", "to"] }),
    reachingShared(revise, { lists: ["edits"], fields: ["id", "name", "into"], known: everKnown }),
    reachingShared(forget, { lists: ["ids", "names"], stays: "source", known: everKnown }),
    reachingShared(history, { fields: ["about"], known: withHistory }),
    reachingShared(undo, { lists: ["changes"] }),
    status,
  ],
  commands: [undoPreview, journal, predicates],
  needs: [searchService, extractionService],
};
