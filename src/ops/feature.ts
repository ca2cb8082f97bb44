import type { z } from "zod";
import type { Migration, Rebuilder } from "../db/database.ts";
import type { TableDefinition } from "../db/table.ts";
import type { Derived } from "../graph/derived.ts";
import type { Follower } from "../graph/writer.ts";
import type { Toolset } from "../settings/settings.ts";
import type { BackgroundWork } from "./background.ts";
import type { Op } from "./define.ts";
import type { JobHandler } from "./jobs.ts";
import type { ServiceUser } from "./services.ts";

/** What a feature adds to Cairn. */
export interface Feature extends ServiceUser {
  /** Served over MCP, and everywhere else. */
  tools?: Op[];
  /** Served over MCP only when `--toolsets` names it, and always everywhere else. */
  toolset?: { name: Toolset; tools: Op[]; instructions?: string };
  /** Served everywhere but MCP. */
  commands?: Op[];
  jobs?: JobHandler[];
  background?: BackgroundWork[];
  /** As they are today. A change to them also needs a migration: see docs/upgrading.md. */
  tables?: readonly TableDefinition[];
  migrations?: Migration[];
  followers?: Follower[];
  /** What its followers keep, for `cairn doctor` to check and `cairn reindex` to mend. */
  derived?: Derived[];
  /** One for each index of its own that differs between databases. Ordinary tables are copied without help. */
  rebuilders?: Rebuilder[];
}

export interface Resource {
  uri: string;
  name: string;
  title: string;
  description?: string;
  mimeType: string;
  /** The operation whose text is the content. */
  op: Op;
}

/** Calls an operation as the client that is asking. */
export type CallAsClient = <Output extends z.ZodObject>(
  op: Op<z.ZodObject, Output>,
  args: object,
) => Promise<z.output<Output>>;

type Variables = Record<string, string>;

export type Completer = (read: CallAsClient, prefix: string, others: Variables) => Promise<string[]>;

/** Resources whose addresses hold `{variables}`. */
export interface ResourceTemplate extends Omit<Resource, "uri" | "op"> {
  uriTemplate: string;
  /** Undefined if there is no such resource. */
  read(read: CallAsClient, variables: Variables): Promise<string | undefined>;
  /** One for each variable. */
  complete: Record<string, Completer>;
  list?(read: CallAsClient): Promise<{ variables: Variables; name: string; description: string }[]>;
}

export interface Prompt {
  name: string;
  title: string;
  description: string;
  text(tools: { served: readonly string[]; mayWrite: boolean; ownProject?: string }): string;
}

/** What an MCP client sees: Cairn's own tools, or another server's. */
export interface McpInterface {
  serverName: string;
  instructions?: string;
  /** If a repository is the default project, the name of the one behind it. */
  ownProject?: string;
  /** What a caller with a token sees instead. */
  forMembers?: McpInterface;
  /** Starts the text of every failure. */
  errorPrefix?: string;
  tools: readonly Op[];
  resources: readonly Resource[];
  templates?: readonly ResourceTemplate[];
  prompts?: readonly Prompt[];
  /** A subscriber hears of each of its own writes, even an empty one, instead of each change to what it would read. */
  announcesEveryWrite?: boolean;
}

export function operationsOf({ tools = [], toolset, commands = [] }: Feature): Op[] {
  return [...tools, ...(toolset?.tools ?? []), ...commands];
}
