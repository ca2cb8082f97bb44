import type { Feature } from "../../ops/feature.ts";
import { projectCreate, projectDelete, projectList, projectRename } from "./projects.ts";
import { accessTables } from "./tables.ts";
import { tokenCreate, tokenList, tokenRevoke } from "./tokens.ts";

export { ANONYMOUS, authenticate, type Principal, tokensExist, unauthenticated } from "./authenticate.ts";
export { projectName } from "./projects.ts";
export { announceServer, forgetServer, serversHere } from "./servers.ts";
export { endAllSessions, endSession, newSignInCode, startSession } from "./sessions.ts";

export const access: Feature = {
  commands: [projectList, projectCreate, projectRename, projectDelete, tokenCreate, tokenList, tokenRevoke],
  tables: accessTables,
};
