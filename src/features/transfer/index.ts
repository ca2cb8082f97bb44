import { searchService } from "../../knowledge/search.ts";
import type { Feature } from "../../ops/feature.ts";
import { backupOp, restoreOp } from "./backup.ts";
import { copyOp } from "./copy.ts";
import { exportOp } from "./export.ts";
import { exportUser } from "./export-user.ts";
import { following, watchers } from "./follow/following.ts";
import { followOp, unfollowOp } from "./follow/ops.ts";
import { followsDdl } from "./follow/tables.ts";
import type { Formats } from "./formats/format.ts";
import { importOp } from "./import.ts";
import { importHandler } from "./import-job.ts";
import { projectMerge } from "./merge-projects.ts";
import { readFilesDdl } from "./notes/tables.ts";
import { transferTables } from "./tables.ts";

export type { Adoption } from "./adopt.ts";
export { backUpOlder, backupOp } from "./backup.ts";
export { kindOf as documentKindOf } from "./documents/kinds.ts";
export { followedLines, followedSchema, isWithin, listFollowed, ownFollows } from "./follow/follows.ts";
export { followOp } from "./follow/ops.ts";
export { isDraft } from "./formats/cairn/draft-name.ts";
export { fileKindOf } from "./formats/detect-export.ts";
export type { Formats } from "./formats/format.ts";
export { formatsWith } from "./formats/index.ts";
export { readJsonValues } from "./formats/json-values.ts";
export { importRecords } from "./import-records.ts";

export const loadDocumentReader = (): Promise<typeof import("./documents/read.ts")> => import("./documents/read.ts");

export const loadFileSender = (): Promise<typeof import("./remote/send.ts")> => import("./remote/send.ts");
export const loadFileReceiver = (): Promise<typeof import("./remote/receive.ts")> => import("./remote/receive.ts");

/** The media type of files on their way. */
export const FRAMES = "application/vnd.cairn.frames";

/** The operations that a server runs for a `file` on the caller's machine. */
export const WITH_FILES = ["import", "export", "backup", "unfollow"];

export const transfer = ({ imports, exports }: Formats): Feature => ({
  commands: [
    importOp(imports),
    followOp,
    unfollowOp,
    exportOp(exports),
    exportUser,
    copyOp,
    backupOp,
    restoreOp,
    projectMerge,
  ],
  jobs: [importHandler(imports)],
  background: [following],
  offers: [watchers],
  tables: transferTables,
  migrations: [{ version: 2, ddl: readFilesDdl + followsDdl }],
  needs: [searchService],
});
