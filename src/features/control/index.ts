import { extractionService } from "../../knowledge/extraction.ts";
import { searchService } from "../../knowledge/search.ts";
import type { Feature } from "../../ops/feature.ts";
import { erase } from "./erase/erase.ts";
import { guardFlags } from "./flags.ts";
import { keep, pin, rule, unpin, unrule } from "./keep.ts";
import { policy } from "./policy.ts";
import { reject, rejections, unreject } from "./reject.ts";

export { listProposals, proposalSchema, withEffects } from "./proposals.ts";

export const control: Feature = {
  commands: [keep, reject, rejections, unreject, pin, unpin, rule, unrule, erase, policy],
  derived: [guardFlags],
  needs: [searchService, extractionService],
};
