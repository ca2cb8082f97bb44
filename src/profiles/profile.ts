import type { Log } from "../base/log.ts";
import type { Database } from "../db/database.ts";
import type { Adoption, Formats } from "../features/transfer/index.ts";
import type { ProfileRoutes } from "../http/host.ts";
import type { Dispatcher } from "../jobs/dispatch.ts";
import type { McpInterface } from "../ops/feature.ts";
import type { ProfileSettings, Settings } from "../settings/settings.ts";
import type { Original } from "./original.ts";

export type ProfileName = NonNullable<Settings["profile"]>;

/** How a replaced server's store maps onto Cairn's projects. */
export interface OldStore {
  /** The project for calls that name none, unless `--project` is set. */
  project?: string;
  /** For a server with projects of its own: Cairn's name for one of them. */
  projectFor?(name: string, defaultProject: string): string;
  /** It runs behind start-up, and calls wait for it. */
  adopt?: Adoption;
}

/** Another server's interface, as a view of the same graph. */
export interface Profile extends McpInterface, Partial<Formats> {
  original: Original;
  /** That server's own HTTP routes. */
  http?(): Promise<ProfileRoutes>;
  /** Its tools search by meaning. Any other profile loads no embedding model unless one was chosen. */
  recalls?: boolean;
  /** Its tools queue jobs, and its users run no worker. So it runs them over stdio even on a shared database. */
  runsJobs?: boolean;
  /** The variables as the replaced server would see them, if it reads more than the process's own. */
  environment?(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  /** What that server's variables mean for Cairn's settings. Cairn's own flags and variables win. */
  settings?(env: NodeJS.ProcessEnv): ProfileSettings | Promise<ProfileSettings>;
  /** Where Cairn keeps its own tables unless `--db` is set: a team that shared one database still does. */
  defaultDatabase?(env: NodeJS.ProcessEnv): string | undefined;
  /** What plain `cairn` serves, if its variables may ask for more than stdio. */
  transports?(env: NodeJS.ProcessEnv): { stdio: boolean; http: boolean };
  /** A queue outside Cairn that its variables name. */
  dispatcher?(env: NodeJS.ProcessEnv, log: Log): Dispatcher | undefined;
  /** The store that the replaced server would use here, if it is named or can be found. */
  findStore(db: Database, env: NodeJS.ProcessEnv, log: Log): Promise<OldStore | undefined>;
}
