import { z } from "zod";
import { badSetting } from "../../../base/errors.ts";
import { quoted } from "../../../base/text.ts";
import type { QStashAccount } from "../../../jobs/qstash.ts";
import type { ProfileSettings } from "../../../settings/settings.ts";

const CALLBACK = "/process-job";
const WEEK_IN_MINUTES = 7 * 24 * 60;

const flag = z.string().transform((text) => text === "true");
const number = z.coerce.number({ error: "It must be a number" });
const withoutLastSlash = (text: string): string => text.replace(/\/+$/, "");
const address = z
  .url({ protocol: /^https?$/, error: "It must start with https:// or http://" })
  .transform(withoutLastSlash);

const variables = z.object({
  ENABLE_STDIO_TRANSPORT: flag.optional(),
  ENABLE_HTTP_TRANSPORT: flag.optional(),
  HTTP_BASE_PATH: z
    .string()
    .regex(/^[\w.~/-]+$/, "It must be a path, such as /api")
    .transform((path) => withoutLastSlash(path.replace(/^\/*/, "/")))
    .default("/api"),
  HTTP_ENABLE_SSE: flag.default(true),
  HTTP_CORS_ORIGINS: z.string().default(""),
  HTTP_RATE_LIMIT_MAX: number.int("It must be a whole number").min(0).optional(),
  HTTP_RATE_LIMIT_WINDOW: number.positive().max(WEEK_IN_MINUTES, "It is in minutes, up to a week").optional(),
  HTTP_SERVER_URL: address.optional(),
  QSTASH_URL: address.optional(),
  QSTASH_TOKEN: z.string().optional(),
  QSTASH_CURRENT_SIGNING_KEY: z.string().optional(),
  QSTASH_NEXT_SIGNING_KEY: z.string().optional(),
  CAIRN_QSTASH_PATIENCE: number.min(0).max(86_400).default(30),
  CAIRN_AUTH: z.enum(["token", "none"]).default("token"),
});

export interface HttpSettings {
  transports: { stdio: boolean; http: boolean };
  /** Empty, or a path that starts with a slash and ends without one. */
  base: string;
  sse: boolean;
  /** Callers need no token. */
  open: boolean;
  /** `*` among them allows all. */
  origins: string[];
  rateLimit?: { most: number; minutes: number };
  /** Where QStash delivers. */
  callback?: string;
  signingKeys: string[];
  qstash?: QStashAccount & { patienceMs: number };
}

/** What the replaced server's variables say about transports, routes and QStash. */
export function httpSettings(env: NodeJS.ProcessEnv): HttpSettings {
  const given = Object.keys(variables.shape).map((name) => [name, env[name]?.trim() || undefined]);
  const parsed = variables.safeParse(Object.fromEntries(given));
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const name = String(issue?.path[0]);
    throw badSetting(
      `${name} cannot be ${quoted(env[name] ?? "")}. ${issue?.message}.`,
      "Correct it, or leave it out.",
    );
  }
  const { data } = parsed;
  const {
    HTTP_BASE_PATH: base,
    HTTP_RATE_LIMIT_MAX: most,
    HTTP_RATE_LIMIT_WINDOW: minutes,
    QSTASH_TOKEN: token,
  } = data;
  const http = data.ENABLE_HTTP_TRANSPORT ?? false;
  // The replaced server's README gives QSTASH_URL as the callback, and QStash's own console as its address.
  const named = data.QSTASH_URL?.endsWith(CALLBACK) ? data.QSTASH_URL : undefined;
  const url = (named ? undefined : data.QSTASH_URL) ?? "https://qstash.upstash.io";
  return {
    transports: { stdio: data.ENABLE_STDIO_TRANSPORT ?? !http, http },
    base,
    sse: data.HTTP_ENABLE_SSE,
    open: data.CAIRN_AUTH === "none",
    origins: data.HTTP_CORS_ORIGINS.split(",")
      .map((origin) => withoutLastSlash(origin.trim()).toLowerCase())
      .filter(Boolean),
    rateLimit: (most ?? minutes) === undefined ? undefined : { most: most ?? 100, minutes: minutes ?? 15 },
    callback: named ?? (data.HTTP_SERVER_URL && `${data.HTTP_SERVER_URL}${base}${CALLBACK}`),
    signingKeys: [data.QSTASH_CURRENT_SIGNING_KEY, data.QSTASH_NEXT_SIGNING_KEY].flatMap((key) => key ?? []),
    qstash: token ? { url, token, patienceMs: Math.round(data.CAIRN_QSTASH_PATIENCE * 1000) } : undefined,
  };
}

/** Where to listen, unless Cairn's own settings say. */
export function listening({ HTTP_PORT, PORT, NODE_ENV }: NodeJS.ProcessEnv): ProfileSettings {
  return {
    port: { origin: "HTTP_PORT", value: HTTP_PORT ?? (PORT ? undefined : 3000), implied: !HTTP_PORT },
    host: { origin: "NODE_ENV", value: NODE_ENV === "production" ? "0.0.0.0" : undefined, implied: true },
  };
}

export function transports(env: NodeJS.ProcessEnv): HttpSettings["transports"] {
  const chosen = httpSettings(env).transports;
  if (chosen.stdio || chosen.http) return chosen;
  throw badSetting(
    "There is nothing to serve: neither ENABLE_STDIO_TRANSPORT nor ENABLE_HTTP_TRANSPORT is true.",
    "Set one or both to true.",
  );
}
