import { join } from "node:path";
import { z } from "zod";
import { badSetting } from "../base/errors.ts";
import { LOG_LEVELS } from "../base/log.ts";
import { absolutePath, databaseLocation } from "../base/paths.ts";
import { quoted } from "../base/text.ts";
import { readSettingsFile } from "./file.ts";
import { homeOf } from "./home.ts";
import { anchorModel, embeddingsName, languageModelName, languageModelPrice, rerankerName } from "./model-names.ts";
import { cleanToken, serverAddress } from "./server.ts";
import { serverToken } from "./server-token.ts";
import { kebab, variableOf } from "./spelling.ts";
import { weightsSetting } from "./weights.ts";

/** The default project, unless another is set. */
export const PERSONAL = "personal";

export const BRIEFING_TOKENS = 1500;

/** A list, or one text with commas. */
const list = z.union([
  z.array(z.string()),
  z.string().transform((text) =>
    text
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean),
  ),
]);
const whole = (most: number): z.ZodType<number, number | string> =>
  z
    .union([z.number(), z.string()])
    .transform(Number)
    .pipe(z.int({ error: "It must be a whole number" }).min(0).max(most));

const amount = (most: number): z.ZodType<number, number | string> =>
  z
    .union([z.number(), z.string()])
    .transform(Number)
    .pipe(z.number({ error: "It must be a number, with a point for decimals" }).min(0).max(most));

/** OAuth's documents are looked for at the root, and its secrets must not cross a network in the clear. */
const publicUrl = z
  .url({ error: "It must be an address such as https://memory.example.org" })
  .transform((text) => new URL(text))
  .refine(({ href }) => /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/])/.test(href), {
    error: "It must begin with https://, unless it is on loopback",
    abort: true,
  })
  .refine(({ href, origin }) => href === `${origin}/`, "It must end at the host or port, with no path such as /mcp")
  .transform(({ origin }) => origin);

export const TOOLSETS = ["extraction", "learning", "cypher", "skills"] as const;
export type Toolset = (typeof TOOLSETS)[number];

const general = z.object({
  db: z.string().optional().describe("A SQLite file or a postgres:// URL. Default: cairn.db in Cairn's folder"),
  server: z
    .string()
    .optional()
    .describe("The URL of a Cairn server to call, in place of a database. Token: CAIRN_TOKEN"),
  project: z
    .string()
    .regex(/^\P{Cc}+$/u, "A project's name has no control characters")
    .optional()
    .describe('The default project, or "auto" for the enclosing git repository. Default: personal'),
  agentProjects: list
    .default([])
    .describe("Under auto, more projects that an agent may use, with commas, or all. Default: none"),
  profile: z
    .enum(["memory", "knowledgegraph", "domain", "extraction", "learning", "skills"])
    .optional()
    .describe("Serve another server's tools over MCP instead of Cairn's own"),
  toolsets: list
    .pipe(z.array(z.enum(TOOLSETS, { error: `There are: ${TOOLSETS.join(", ")}` })))
    .default([])
    .describe(`More tools to serve over MCP, with commas: ${TOOLSETS.join(", ")}`),
  llm: languageModelName
    .default("none")
    .describe("The model that draws facts from text: none, openai:MODEL or anthropic:MODEL. Default: none"),
  spendingCap: amount(1e9).optional().describe("US dollars that a project may spend on models in a calendar month"),
  run: z
    .enum(["off", "sandbox", "host"])
    .optional()
    .describe("How skills execute: off, sandbox or host. Default: sandbox, but off over HTTP"),
  runNetwork: z
    .enum(["on", "off"])
    .default("off")
    .describe("Whether a script in the sandbox may use the network: on or off. Default: off"),
  embeddings: embeddingsName
    .default("local")
    .describe("Recall by meaning: none, local, local:MODEL or openai:MODEL. Default: local"),
  reranker: rerankerName
    .default("none")
    .describe("Reorder recall's results: none, local or local:MODEL. Default: none"),
  weights: weightsSetting.default({}).describe("How much each signal of recall counts, such as meaning=2,links=0"),
  modelCache: z.string().optional().describe("Where local models are kept. Default: models in Cairn's folder"),
  jobs: z.enum(["on", "off"]).default("on").describe("Whether a server also runs jobs: on or off. Default: on"),
  log: z
    .enum(LOG_LEVELS)
    .default("info")
    .describe(`How much to say on stderr: ${LOG_LEVELS.join(", ")}. Default: info`),
});

const serving = z.object({
  host: z.string().default("127.0.0.1").describe("The address to listen on. Default: 127.0.0.1"),
  port: whole(65_535).default(7411).describe("The port, or 0 for any free one. Default: PORT, or 7411"),
  allowedHosts: list.default([]).describe("Host names, with commas, that the server is reached by"),
  publicUrl: publicUrl.optional().describe("The https:// address that clients see. It turns OAuth on, for connectors"),
  rateLimit: whole(1e9).default(30_000).describe("Requests a minute for each token, or 0 for no limit. Default: 30000"),
});

/** Seldom changed, so they are left out of the help. */
const tuning = z.object({
  llmPrice: languageModelPrice
    .optional()
    .describe("US dollars for a million input and output tokens, such as 0.15/0.60. Default: the list price"),
  llmTemperature: amount(2).default(0.1).describe("From 0 to 2. Not sent to a model that is known to refuse it"),
  llmMaxTokens: whole(1e6).pipe(z.number().min(1)).default(10_000).describe("The longest reply, reasoning included"),
  llmTimeout: amount(3600)
    .pipe(z.number().positive())
    .default(120)
    .describe("Seconds to wait for one reply. Node itself gives up on a silent server after 300"),
  llmConcurrency: whole(1000)
    .pipe(z.number().min(1))
    .default(4)
    .describe("Calls at once in a process. Use 1 for a server that answers one at a time"),
  extractionMethod: z
    .enum(["single-pass", "four-stage"])
    .default("single-pass")
    .describe("single-pass, or four-stage, which asks once for each type of fact"),
  cypherTimeout: amount(3600)
    .pipe(z.number().positive())
    .default(5)
    .describe("Seconds after which a Cypher query is stopped"),
  secretPatterns: list
    .default([])
    .describe(
      "Which variables' names are secret, with commas. A pattern with a comma needs a list in the file. Default: built in",
    ),
  runTimeout: whole(3600)
    .pipe(z.number().min(1))
    .default(300)
    .describe("Seconds for a run that names no timeout, up to 3600"),
  runMaxTimeout: whole(3600)
    .pipe(z.number().min(1))
    .default(600)
    .describe("A longer timeout is lowered to this, up to 3600"),
  runOutput: whole(1e7)
    .pipe(z.number().min(1))
    .default(32_768)
    .describe("Bytes kept of each of a run's stdout and stderr"),
  runMemory: whole(1e7).default(2048).describe("MB of memory for a run, with all its processes. 0 for no limit"),
  runDisk: whole(1e8).default(2048).describe("MB that a run may write to files. 0 for no limit"),
  runProcesses: whole(1e5).default(256).describe("Processes that a run may have at once. 0 for no limit"),
  runConcurrency: whole(1000).pipe(z.number().min(1)).default(4).describe("Runs at once in a process. Others wait"),
  briefingTokens: whole(3000)
    .default(BRIEFING_TOKENS)
    .describe("Tokens for a briefing, up to 3000. Pinned facts and kept rules are given even past it"),
  promptTokens: whole(3000).default(400).describe("Tokens for what a hook adds to a prompt, up to 3000"),
  hookTimeout: amount(3600)
    .pipe(z.number().positive())
    .optional()
    .describe("Seconds after which a hook gives up. Default: 5 for start, 3 for prompt, 25 for end"),
  mergeThreshold: amount(1)
    .optional()
    .describe("If set, extracted facts with the same ends merge at this cosine similarity, from 0 to 1"),
  minScore: amount(1)
    .default(0)
    .describe(
      "The least similarity, from 0 to 1, in an extraction profile search with no threshold. recall ignores it",
    ),
  embeddingDimensions: whole(1e5)
    .pipe(z.number().min(1))
    .optional()
    .describe(
      "The size of vector to ask an openai: model for. Changing it embeds everything again. Default: the model's",
    ),
  embeddingBatch: whole(1e6)
    .pipe(z.number().min(1))
    .optional()
    .describe("The most texts in a request to an openai: model, up to 256. Default: 256, or 32 with OPENAI_BASE_URL"),
});

/** Each setting is also a flag (`--db`), a variable (`CAIRN_DB`) and a key in the settings file. */
const settingsSchema = general.extend(serving.shape).extend(tuning.shape);
export const SETTING_GROUPS = { general: general.shape, serving: serving.shape, tuning: tuning.shape };

type GivenSettings = z.input<typeof settingsSchema>;
export type Settings = z.output<typeof settingsSchema> & {
  home: string;
  db: string;
  modelCache: string;
  /** From the environment only, and a function, so that printing the settings cannot show it. */
  secretKey(): string | undefined;
  /** For `server`. A function for the same reason. */
  token(): string | undefined;
  /** The variables that they were read from. A function for the same reason. */
  env(): NodeJS.ProcessEnv;
  /** The settings that were not left to their defaults. */
  chosen: Key[];
};

type Key = keyof GivenSettings;
const KEYS = Object.keys(settingsSchema.shape) as Key[];

/** Those that take several values, with commas. */
export const LIST_SETTINGS: readonly string[] = [
  "agentProjects",
  "toolsets",
  "weights",
  "allowedHosts",
  "secretPatterns",
] satisfies Key[];

export { kebab, variableOf };

export type Flags = Partial<Record<Key | "home" | "token", unknown>>;

/** What a profile makes of another server's variables. A value that no variable spelled out is only `implied`. */
export type ProfileSettings = Partial<Record<Key, { origin: string; value: unknown; implied?: boolean }>>;

/** The settings that still concern a process which calls a server. */
const CLIENT_SETTINGS: readonly Key[] = [
  "server",
  "project",
  "agentProjects",
  "profile",
  "toolsets",
  "log",
  "briefingTokens",
  "promptTokens",
  "hookTimeout",
];

/** Those that only the process with the database heeds. */
export const STORE_SETTINGS: readonly string[] = KEYS.filter(
  (key) => !CLIENT_SETTINGS.includes(key) && !(key in serving.shape),
);

/**
 * A database and a server exclude each other, so the one that was chosen more directly holds. The settings file may have
 * both: setup leaves its database there to go back to, and for profiles, which no server runs for others.
 */
function serverAmong(chosen: { key: Key; origin: string }[], address: string): string | undefined {
  const originOf = (wanted: Key): string => chosen.find(({ key }) => key === wanted)?.origin ?? "";
  const rank = (key: Key): number =>
    [`"${key}"`, variableOf(key), `--${key}`].findIndex((start) => originOf(key).startsWith(start));
  const isInFile = rank("server") === 0;
  if (isInFile && originOf("profile")) return undefined;
  if (isInFile || rank("db") !== rank("server"))
    return rank("db") > rank("server") ? undefined : serverAddress(address, originOf("server"));
  throw badSetting(
    `${originOf("db")} and ${originOf("server")} are both set, and a memory is either in a database or on a server.`,
    "Leave one of them out.",
  );
}

/** What is given beats the environment, which beats the settings file, which beats the defaults. */
export function loadSettings(
  given: Flags,
  env: NodeJS.ProcessEnv,
  fromProfile: ProfileSettings = {},
  cwd?: string,
): Settings {
  const home = homeOf(given.home, env);
  const path = join(home, "settings.json");
  const file = readSettingsFile(path, KEYS);
  const chosen = KEYS.map((key) => {
    const offered = fromProfile[key];
    const offers: { origin: string; value: unknown; folder?: string }[] = [
      { origin: `--${kebab(key)}`, value: given[key] },
      { origin: variableOf(key), value: env[variableOf(key)] },
      ...(offered && !offered.implied ? [offered] : []),
      { origin: `"${key}" in ${path}`, value: file[key], folder: home },
      ...(offered?.implied ? [offered] : []),
      // Hosting platforms name the port this way.
      { origin: "PORT", value: key === "port" ? env.PORT : undefined },
    ];
    return {
      key,
      origin: "",
      value: undefined,
      folder: cwd,
      ...offers.find(({ value }) => value !== undefined && value !== null && value !== ""),
    };
  });
  const parsed = settingsSchema.safeParse(Object.fromEntries(chosen.map(({ key, value }) => [key, value])));
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const { origin, value } = chosen.find(({ key }) => key === issue?.path[0]) ?? {};
    throw badSetting(
      `${origin} cannot be ${quoted(String(value))}. ${issue?.message}.`,
      "Correct it, or leave it out.",
    );
  }
  const { db = join(home, "cairn.db") } = parsed.data;
  const folderOf = (wanted: Key): string | undefined => chosen.find(({ key }) => key === wanted)?.folder;
  const server = parsed.data.server === undefined ? undefined : serverAmong(chosen, parsed.data.server);
  const moot = server && chosen.find(({ key, origin }) => origin.startsWith("--") && STORE_SETTINGS.includes(key));
  if (moot) {
    throw badSetting(
      `${moot.origin} would have no effect: the server at ${server} goes by its own settings.`,
      "Leave it out here, and give it to `cairn serve` there.",
    );
  }
  return {
    ...parsed.data,
    server,
    token: () => cleanToken(typeof given.token === "string" ? given.token : server && serverToken(home, server, env)),
    home,
    env: () => env,
    secretKey: () => env.CAIRN_SECRET_KEY,
    chosen: chosen.filter(({ value }) => value !== undefined).map(({ key }) => key),
    db: databaseLocation(db, folderOf("db")),
    modelCache: absolutePath(parsed.data.modelCache ?? join(home, "models"), folderOf("modelCache")),
    embeddings: anchorModel(parsed.data.embeddings, folderOf("embeddings")),
    reranker: anchorModel(parsed.data.reranker, folderOf("reranker")),
  };
}
