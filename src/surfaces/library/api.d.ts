// The published types. This file imports nothing, and the build appends each operation's types to it.

/** What went wrong, broadly. */
export type ErrorKind =
  | "invalid"
  | "too_large"
  | "unauthenticated"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "rate_limited"
  | "unavailable"
  | "storage"
  | "internal";

/** The only error that Cairn rejects with. */
export declare class CairnError extends Error {
  private constructor();
  /** Stable, for programs. */
  readonly code: string;
  readonly kind: ErrorKind;
  /** What to do about it. */
  readonly fix: string;
  readonly details: Record<string, unknown> | undefined;
  /** Whether the same call may succeed later. */
  readonly retryable: boolean;
  /** The message and the fix. */
  readonly text: string;
}

/** Shaped like pino's logger. Stored content never goes into a log. */
export type Logger = Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void>;

export interface CairnOptions {
  /** A SQLite file or a postgres:// URL. Default: the one that the `cairn` command uses. */
  db?: string;
  /** The URL of a `cairn serve` to call, in place of `db`. Default: CAIRN_SERVER, or the settings file's. */
  server?: string;
  /** For `server`. Default: CAIRN_TOKEN, or the one that `cairn setup --server` kept. */
  token?: string;
  /** The default project, created on first use. */
  project?: string;
  /** Cairn's folder, which holds the settings file and the default database. */
  home?: string;
  /** `none`, `local`, `local:MODEL` or `openai:MODEL`. Default: local. */
  embeddings?: string;
  /** `none`, `local` or `local:MODEL`. Default: none. */
  reranker?: string;
  /** Where local models are kept. Default: models in Cairn's folder. */
  modelCache?: string;
  /** Default: agent. The owner's acts need owner. A server grants no more than the token's role. */
  role?: "reader" | "agent" | "owner";
  /** The writer's name in the journal. Default: library. */
  client?: string;
  /** The person that the journal records. With `server` it is the token's user, and cannot be given. */
  user?: string;
  /** A level, to log to stderr, or a logger. Default: silent. */
  log?: "debug" | "info" | "warn" | "error" | "silent" | Logger;
  /** Where `CAIRN_*` variables are read from. Default: process.env. */
  env?: Record<string, string | undefined>;
}

export interface CallOptions {
  /** A write or a run repeated under the same key within 24 hours is done once. */
  idempotencyKey?: string;
  /** Stops the call, which rejects with the code `cancelled`. */
  signal?: AbortSignal;
  onProgress?(progress: { message: string; done: number; total: number }): void;
}

export interface StreamOptions extends CallOptions {
  /** Given each piece of the data in turn. A promise that it returns is awaited. It must not call this Cairn. */
  onOutput(chunk: string): unknown;
}

/** The methods that concern one project, bound to a user's. They can neither name another project nor tell of one. */
export interface UserMemory {
  /** `users/` and the id, escaped if it is not plain. */
  readonly project: string;
}

/** An open store, with one method for each operation. */
export interface Cairn {
  /** The memory of one of your app's users. Any text but the empty one is an id. Their first write makes the project. */
  forUser(id: string): UserMemory;
  /** Names this instance's writes in `history` and `undo`. */
  readonly connection: string;
  /**
   * Runs the store's queued jobs, such as an extraction or an import of text, until none is queued or running.
   * At `signal` or `close` it hands back what it has not finished, and resolves. `status` tells how each job ended.
   * A `server` runs its own jobs, so then it waits for those of the projects that this instance uses.
   */
  runJobs(options?: { signal?: AbortSignal }): Promise<void>;
  /** Waits for calls under way, then lets go of the database. */
  close(): Promise<void>;
}

/** Opens a store, creating it if need be. */
export declare function openCairn(options?: CairnOptions): Promise<Cairn>;

/** What the adapters for chat frameworks take. */
export interface AdapterOptions {
  /** Whose memory it is, as `forUser` takes it. */
  user: string;
  /** How long the chat waits for each call to Cairn. Default: 5000. */
  timeoutMs?: number;
  /** Told when the chat goes on without memory. Default: a line on stderr. */
  onError?(error: CairnError): void;
}

export interface ContextOptions extends AdapterOptions {
  /** The budget for memory in a prompt. Default: that of `context`. */
  tokens?: number;
}

/** The tools that those adapters give a model. */
export type ToolName = "recall" | "remember" | "open" | "revise" | "forget";
