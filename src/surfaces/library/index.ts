import { z } from "zod";
import { App, newConnection } from "../../app.ts";
import { asCairnError, badSetting, CairnError, invalid } from "../../base/errors.ts";
import { LOG_LEVELS, plainLog } from "../../base/log.ts";
import { projectOfUser } from "../../base/users.ts";
import { forbidden } from "../../ops/access.ts";
import { isRecord } from "../../ops/arguments.ts";
import { type Caller, filled, type Op, ROLES } from "../../ops/define.ts";
import type { Place } from "../../settings/place.ts";
import { loadSettings } from "../../settings/settings.ts";
import { openBackend } from "../remote/backend.ts";
import type * as Api from "./api.d.ts";
import { methods } from "./methods.ts";
import { type Opened, onServer, onStore } from "./opened.ts";

export { CairnError };

const isLogger = (value: unknown): boolean =>
  LOG_LEVELS.every((level) => level === "silent" || typeof Object(value)[level] === "function");

const optionsSchema = z.strictObject({
  db: filled().optional(),
  server: filled().optional(),
  token: filled().optional(),
  project: filled().optional(),
  home: filled().optional(),
  embeddings: filled().optional(),
  reranker: filled().optional(),
  modelCache: filled().optional(),
  role: z.enum(ROLES).default("agent"),
  client: filled().default("library"),
  user: filled().optional(),
  log: z.union([z.enum(LOG_LEVELS), z.custom<Api.Logger>(isLogger)]).default("silent"),
  env: z.custom<NodeJS.ProcessEnv>((value) => value instanceof Object).optional(),
} satisfies Record<keyof Api.CairnOptions, z.ZodType>);

export async function openCairn(options: Api.CairnOptions = {}): Promise<Api.Cairn> {
  const parsed = optionsSchema.safeParse(options);
  if (!parsed.success) {
    throw badSetting(
      `openCairn cannot use these options: ${z.prettifyError(parsed.error)}`,
      `Give it an object with any of: ${Object.keys(optionsSchema.shape).join(", ")}.`,
    );
  }
  const { role, client, user, log, env = process.env, ...given } = parsed.data;
  try {
    // A profile is only for MCP clients, and would import its old store.
    const settings = { ...loadSettings(given, env), profile: undefined };
    if (settings.server === undefined ? given.token !== undefined : user !== undefined) {
      throw badSetting(
        "openCairn takes a token only with a server, and a user only without one.",
        "Give server and token, whose user the journal records, or else db and user.",
      );
    }
    const caller = { role, client, user, connection: newConnection() };
    const backend = await openBackend(settings, typeof log === "string" ? plainLog(log) : log);
    return embed(backend instanceof App ? onStore(backend, caller) : await onServer(backend, caller), caller);
  } catch (error) {
    throw asCairnError(error) satisfies Api.CairnError;
  }
}

type Options = Partial<Api.StreamOptions>;

function embed(opened: Opened, caller: Caller): Api.Cairn {
  const underWay = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;

  function requireOpen(method: string): void {
    if (!closing) return;
    throw new CairnError("closed", {
      kind: "invalid",
      message: `${method} was called after close().`,
      fix: "Open the store again with openCairn.",
    });
  }

  async function call(op: Op, input: unknown = {}, options?: Options, place?: Place): Promise<unknown> {
    const { idempotencyKey, onProgress, onOutput, signal } = options ?? {};
    requireOpen(op.name);
    if (signal !== undefined && !(signal instanceof AbortSignal))
      throw invalid("signal is not an AbortSignal.", "Pass an AbortController's signal, or AbortSignal.timeout(ms).");
    if (op.cli?.streams && !onOutput && !Object(input).file) {
      throw invalid(
        `${op.name} needs somewhere to write.`,
        "Give a file, or pass { onOutput } as the second argument.",
      );
    }
    const outcome = opened.call(op, input, {
      caller,
      place,
      idempotencyKey: idempotencyKey === undefined ? undefined : `library ${caller.client} ${idempotencyKey}`,
      signal,
      progress: onProgress,
      output: async (chunk) => void (await onOutput?.(chunk)),
    });
    underWay.add(outcome);
    return (await outcome.finally(() => underWay.delete(outcome))).result;
  }

  function forUser(id: string): Api.UserMemory {
    if (typeof id !== "string" || id === "")
      throw invalid("forUser needs the user's id, as text that is not empty.", "For a number, pass String(id).");
    const project = projectOfUser(id);
    async function bound(op: Op, input: unknown = {}, options?: Options): Promise<unknown> {
      if (!isRecord(input)) throw invalid(`Nothing was done: the input of ${op.name} is not an object.`, "Give one.");
      if ((input.project ?? project) !== project)
        throw forbidden("Nothing was done: a user's memory takes no other project.", "Leave project out.");
      // The folder that the app runs in has no bearing on its users.
      return call(op, { ...input, project }, options, {});
    }
    const own = methods.filter(({ op }) => !op.storeWide);
    return { ...Object.fromEntries(own.map(({ name, op }) => [name, bound.bind(undefined, op)])), project };
  }

  return {
    ...Object.fromEntries(
      methods.map(({ name, op }) => [name, (input?: unknown, options?: Options) => call(op, input, options)]),
    ),
    forUser,
    get connection(): string {
      return opened.connection;
    },
    async runJobs({ signal } = {}) {
      requireOpen("runJobs");
      if (caller.role === "reader") throw forbidden("A reader cannot run jobs, which write.", "Open it as an agent.");
      await opened.runJobs(signal).catch((error: unknown) => Promise.reject(asCairnError(error)));
    },
    close() {
      closing ??= Promise.allSettled(underWay).then(() => opened.close());
      return closing;
    },
  };
}
