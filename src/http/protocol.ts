// What a server and Cairn's own client agree on. Other programs use REST or MCP.
import { CairnError } from "../base/errors.ts";
import type { Caller, Progress } from "../ops/define.ts";
import type { CallResult } from "../ops/invoke.ts";

/** A reply to `POST /call/OPERATION` is lines of JSON: any number of steps, and then a result or an error. */
export const LINES = "application/x-ndjson";

/** The last line of a call that succeeded. */
export type Answer = Pick<CallResult, "result" | "entered">;

export interface Line extends Partial<Answer> {
  progress?: Progress;
  error?: ReturnType<CairnError["toJSON"]>;
  status?: number;
}

/** The result of `POST /call`, which names no operation. */
export type Greeting = Pick<Caller, "user" | "role" | "connection"> & {
  version: string;
  /** Whether the server runs queued jobs itself, and has a language model for those that need one. */
  runsJobs: boolean;
  hasModel: boolean;
};

/** While a call lasts, an empty line is sent this often, so that neither a proxy nor the client gives up on it. */
export const HEARTBEAT_MS = 15_000;

/** Versions agree on every operation's input and result if they agree up to their first number that is not 0. */
export function worksWith(one: string, other: string): boolean {
  const series = (version: string): string | undefined => /^(0\.)?\d+/.exec(version)?.[0];
  return series(one) === series(other);
}

export function otherVersion(server: string, client: string): CairnError {
  return new CairnError("other_version", {
    kind: "conflict",
    message: `Nothing was done: the server runs ${server} of Cairn, which cannot serve this one, version ${client}.`,
    fix: "Upgrade the older of the two.",
  });
}
