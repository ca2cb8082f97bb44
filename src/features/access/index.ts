import type { Feature } from "../../ops/feature.ts";
import { folders, foldersDdl } from "../../ops/folders.ts";
import { eraseUser } from "./erase-user.ts";
import { projectFolders } from "./folders.ts";
import { projectCreate, projectDelete, projectList, projectRename } from "./projects.ts";
import { scrubs } from "./scrubs.ts";
import { accessDdl, accessTables } from "./tables.ts";
import { tokenCreate, tokenList, tokenRevoke } from "./tokens.ts";

export {
  ANONYMOUS,
  authenticate,
  findGrant,
  type Grant,
  hashOf,
  type Principal,
  principalOf,
  tokensExist,
  unauthenticated,
} from "./authenticate.ts";
export { folderNews, folderNewsField, folderNewsLines, NEWCOMER } from "./folders.ts";
export { listOwnGrants, revokeOwnGrant } from "./own-grants.ts";
export { findNameable, projectName, renameWithGrants, requireProject } from "./projects.ts";
export { announceServer, forgetServer, serversHere } from "./servers.ts";
export { endAllSessions, endSession, newSignInCode, startSession } from "./sessions.ts";
export { GRANT_PREFIX, type GrantSecret } from "./tables.ts";
export { lockTokens, newToken, revokeToken } from "./tokens.ts";

export const access: Feature = {
  commands: [
    projectList,
    projectCreate,
    projectRename,
    projectDelete,
    projectFolders,
    eraseUser,
    tokenCreate,
    tokenList,
    tokenRevoke,
  ],
  offers: [scrubs],
  tables: [...accessTables, folders],
  migrations: [{ version: 2, ddl: accessDdl + foldersDdl }],
};
