import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { FAILSAFE_SCHEMA, load, YAMLException } from "js-yaml";
import { z } from "zod";
import { badSetting } from "../../base/errors.ts";
import { absolutePath } from "../../base/paths.ts";
import { nearest, quoted } from "../../base/text.ts";
import { isRecord, unwrap } from "../../ops/arguments.ts";
import { readSettingsText } from "../../settings/file.ts";
import { DEFAULT_BOLT_URL, type Neo4jSource } from "./store/neo4j-source.ts";

const PREFIXES = { database: "NEO4J_", execution: "EXECUTION_", security: "SECURITY_", logging: "LOG_" };
type Section = keyof typeof PREFIXES;

const LEVELS = { debug: "debug", info: "info", warn: "warn", warning: "warn", error: "error", critical: "error" };

/** Each says what it takes, for when it is given something else. */
const text = z.string().describe("text");
const seconds = text.transform(Number).pipe(z.int().min(1).max(3600)).describe("whole seconds, from 1 to 3600");
const patterns = z.preprocess(unwrap, z.array(z.string())).describe('a list of patterns, such as ["_KEY$"]');
const level = text
  .transform((name) => Object.entries(LEVELS).find(([known]) => known === name.toLowerCase())?.[1])
  .pipe(z.string())
  .describe("DEBUG, INFO, WARNING, ERROR or CRITICAL");

interface Given<T> {
  origin: string;
  value: T;
}

/** The settings of `mcp-kg-skills`. */
export interface SkillsSettings {
  /** The settings file, if there is one. */
  file?: string;
  neo4j: Omit<Neo4jSource, "envDir" | "patterns">;
  envDir: string;
  cacheDir?: Given<string>;
  defaultTimeout?: Given<number>;
  maxTimeout?: Given<number>;
  secretPatterns?: Given<string[]>;
  logLevel?: Given<string>;
}

function readFile(path: string, env: NodeJS.ProcessEnv): Record<string, unknown> {
  const filled = readSettingsText(path).replace(
    /\$\{([^}\n]+)\}|\$([A-Z_][A-Z\d_]*)/g,
    (whole, braced?: string, bare?: string) => env[braced ?? bare ?? ""] ?? whole,
  );
  let content: unknown;
  try {
    // Every scalar is text, so that a password such as 0123 stays as typed.
    content = load(filled, { schema: FAILSAFE_SCHEMA }) ?? {};
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // Its message quotes the lines around, and its reason any alias or tag. Either may be the password.
    const where = error.mark ? ` on line ${error.mark.line + 1}` : "";
    throw badSetting(
      `${path} is not valid YAML${where}: ${error.reason.replace(/\s*["!:].*/s, "")}.`,
      "Correct it. Indent with spaces, and put a value that starts with a sign in straight quotes.",
    );
  }
  if (!isRecord(content)) throw badSetting(`${path} has no sections.`, 'Start each with a line such as "database:".');
  for (const name of Object.keys(content).filter((key) => !Object.hasOwn(PREFIXES, key))) {
    const guess = nearest(name.toLowerCase(), Object.keys(PREFIXES));
    if (guess) throw badSetting(`${path} has an unknown section ${quoted(name)}.`, `Did you mean "${guess}"?`);
  }
  return content;
}

const isSet = (value: unknown): boolean => ![undefined, null, "", "null", "~"].includes(value as string);

/** A key that the file lacks is read from its variable. Neither need exist. */
export function readSkillsSettings(env: NodeJS.ProcessEnv): SkillsSettings {
  const folder = join(env.HOME || homedir(), ".mcp-kg-skills");
  const path = join(folder, "config", "database.yaml");
  const file = existsSync(path) ? readFile(path, env) : undefined;

  function read<T>(section: Section, key: string, type: z.ZodType<T>): Given<T> | undefined {
    const keys = isSet(file?.[section]) ? file?.[section] : {};
    if (!isRecord(keys))
      throw badSetting(`"${section}" in ${path} is not a section.`, 'Put "key: value" lines under it, indented.');
    const variable = PREFIXES[section] + key.toUpperCase();
    const [origin, given] = isSet(keys[key]) ? [`${section}.${key} in ${path}`, keys[key]] : [variable, env[variable]];
    if (!isSet(given)) return undefined;
    const parsed = type.safeParse(given);
    if (parsed.success) return { origin, value: parsed.data };
    throw badSetting(`${origin} must be ${type.description}.`, "Correct it, or leave it out.");
  }

  const cacheDir = read("execution", "cache_dir", text);
  return {
    file: file && path,
    neo4j: {
      uri: read("database", "uri", text)?.value ?? DEFAULT_BOLT_URL,
      username: read("database", "username", text)?.value ?? "neo4j",
      password: read("database", "password", text)?.value,
      database: read("database", "database", text)?.value ?? "neo4j",
    },
    envDir: absolutePath(read("execution", "env_dir", text)?.value ?? join(folder, "envs")),
    cacheDir: cacheDir && { ...cacheDir, value: absolutePath(cacheDir.value) },
    defaultTimeout: read("execution", "default_timeout", seconds),
    maxTimeout: read("execution", "max_timeout", seconds),
    secretPatterns: read("security", "secret_patterns", patterns),
    logLevel: read("logging", "level", level),
  };
}

/** What the settings say of the old server's store, with its defaults for the rest. */
export function oldStoreIn(env: NodeJS.ProcessEnv): Neo4jSource {
  const { neo4j, envDir, secretPatterns } = readSkillsSettings(env);
  return { ...neo4j, envDir, patterns: secretPatterns?.value };
}
