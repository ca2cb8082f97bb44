import { searchService } from "../../knowledge/search.ts";
import type { Feature } from "../../ops/feature.ts";
import { documentList } from "./list.ts";
import { documentRead } from "./read.ts";
import { sourceRestore, sourceVersions } from "./versions.ts";
import { documentWrite } from "./write.ts";

export { documentList, documentRead, documentWrite };

export const documents: Feature = {
  commands: [documentList, documentRead, documentWrite, sourceVersions, sourceRestore],
  needs: [searchService],
};
