import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { settingsFor } from "../../../src/app.ts";
import { environment } from "../../../src/profiles/extraction/env-file.ts";
import { defaultDatabase } from "../../../src/profiles/extraction/store/find.ts";
import { cairn } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const settings = (env: object, flags = {}) =>
  settingsFor({ home: scratchFolder(), profile: "extraction", ...flags }, env);

function folderWith(name: string, content: string | Buffer) {
  const folder = scratchFolder();
  writeFileSync(join(folder, name), content);
  return folder;
}

describe("kg-memory-mcp's variables", () => {
  const OPENAI = { llm: "openai:gpt-6-luna", embeddings: "openai:text-embedding-3-small", embeddingBatch: 100 };

  test.each([
    [{}, { llm: "none", embeddings: "local", extractionMethod: "four-stage", mergeThreshold: undefined }],
    [
      { AI_MODEL: "openai/gpt-4o", EMBEDDING_MODEL: "m", OPENAI_API_KEY: "" },
      { llm: "none", embeddings: "local" },
    ],
    [{ OPENAI_API_KEY: "k" }, OPENAI],
    [
      { AI_PROVIDER: "anthropic", AI_MODEL: "openai/claude-x" },
      { llm: "anthropic:claude-x", embeddings: "local" },
    ],
    [{ KG_AI_PROVIDER: "anthropic", AI_PROVIDER: "openai", KG_EXTRACTION_MODEL: "m" }, { llm: "openai:m" }],
    [
      { OPENAI_API_KEY: "k", KG_EMBEDDING_MODEL: "m", KG_EMBEDDING_DIMENSIONS: "512" },
      { embeddings: "openai:m", embeddingDimensions: 512 },
    ],
    [
      { AI_TEMPERATURE: "0", AI_MAX_TOKENS: "500" },
      { llmTemperature: 0, llmMaxTokens: 500 },
    ],
    [{ ENABLE_SEMANTIC_DEDUP: "true" }, { mergeThreshold: 0.85 }],
    [{ ENABLE_SEMANTIC_DEDUP: "1", SEMANTIC_THRESHOLD: "0.9" }, { mergeThreshold: undefined }],
    [
      { LOG_LEVEL: "ERROR", EXTRACTION_METHOD: "single-pass" },
      { log: "error", extractionMethod: "single-pass" },
    ],
    [{ LOG_LEVEL: "INFO", DEBUG_PIPELINE: "true", SEARCH_TOP_K: "many" }, { log: "debug" }],
    [
      { OPENAI_API_KEY: "k", AI_PROVIDER: "openai", CAIRN_LLM: "none", CAIRN_EMBEDDINGS: "none" },
      { llm: "none", embeddings: "none" },
    ],
  ])("%j", async (env, expected) => {
    expect(await settings(env)).toMatchObject(expected);
  });

  test("a key alone does not overrule the settings file, and no other profile reads it", async () => {
    const home = folderWith("settings.json", '{"llm": "none", "log": "warn"}');
    expect(await settings({ OPENAI_API_KEY: "k", LOG_LEVEL: "ERROR" }, { home })).toMatchObject({
      llm: "none",
      log: "error",
    });
    expect(await settings({ OPENAI_API_KEY: "k" }, { profile: "memory" })).toMatchObject({
      llm: "none",
      embeddings: "local",
    });
  });

  test.each([
    ["AI_PROVIDER", "gemini"],
    ["AI_TEMPERATURE", "0,2"],
    ["EXTRACTION_METHOD", "two-pass"],
    ["LOG_LEVEL", "loud"],
  ])("a bad %s is refused by name", async (name, value) => {
    await expect(settings({ [name]: value })).rejects.toThrow(`${name} cannot be "${value}"`);
  });

  test("Cairn's tables stay out of the URL's schema", () => {
    const env = { DATABASE_URL: "postgresql://u:p@db/kg?schema=public", DB_CONNECTION_TIMEOUT: "2500" };
    expect(defaultDatabase(env)).toBe("postgresql://u:p@db/kg?pool=20&connect_timeout=2.5");
    expect(() => defaultDatabase({ DATABASE_URL: "mysql://u:secret@db/kg" })).toThrow(
      /^DATABASE_URL is not a PostgreSQL URL\.$/,
    );
  });
});

describe(".env", () => {
  test("is read as Windows saves it, under the real variables, with empty ones unset", () => {
    const folder = folderWith(".env", '\uFEFFA=1 # one\r\nexport B="two # 2"\r\nC=\r\nD=file\r\nE=file\r\n');
    expect(environment({ D: "real", E: "" }, folder)).toEqual({ A: "1", B: "two # 2", D: "real", E: "file" });
  });

  test("is refused if it is not UTF-8, and passed over if it is a folder", () => {
    expect(() => environment({}, folderWith(".env", Buffer.from("A=1", "utf16le")))).toThrow(/\.env.*UTF-8/);
    const folder = scratchFolder();
    mkdirSync(join(folder, ".env"));
    expect(environment({}, folder)).toEqual({});
  });

  test("is taken from the working folder before the log and the database are made", async () => {
    const cwd = folderWith(".env", "CAIRN_DB=chosen.db\nDIAGNOSTIC_MODE=true\n");
    const { stderr } = await cairn(["status"], { cwd, profile: "extraction" });
    expect(existsSync(join(cwd, "chosen.db"))).toBe(true);
    expect(stderr).toContain('"operation":"status"');
  });
});
