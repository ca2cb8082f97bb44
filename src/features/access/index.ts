import type { Feature } from "../../ops/feature.ts";
import { projectCreate, projectDelete, projectList, projectRename } from "./projects.ts";
import { accessTables, makersDdl } from "./tables.ts";
import { tokenCreate, tokenList, tokenRevoke } from "./tokens.ts";

export { ANONYMOUS, authenticate, type Principal, tokensExist, unauthenticated } from "./authenticate.ts";
export { findNameable, projectName } from "./projects.ts";
export { announceServer, forgetServer, serversHere } from "./servers.ts";
export { endAllSessions, endSession, newSignInCode, startSession } from "./sessions.ts";

export const access: Feature = {
  commands: [projectList, projectCreate, projectRename, projectDelete, tokenCreate, tokenList, tokenRevoke],
  tables: accessTables,
  migrations: [{ version: 2, ddl: makersDdl }],
};
