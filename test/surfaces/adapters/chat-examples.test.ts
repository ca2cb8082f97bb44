import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { packageRoot } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

test.each([
  ["ai-sdk", "ai"],
  ["openai-agents", "@openai/agents-core"],
])("examples/%s.mjs runs on the built adapter, which uses the app's own %s", async (name, framework) => {
  const env = { CAIRN_HOME: scratchFolder(), CAIRN_EMBEDDINGS: "none" };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [`examples/${name}.mjs`], {
    cwd: packageRoot,
    env,
  });
  expect(stdout).toMatch(/^To Mira: .*peanuts.*\nTo Oskar: I know nothing of you yet\.\n$/s);
  expect(stderr).toBe("");
  expect(readFileSync(join(packageRoot, `dist/${name}.js`), "utf8")).toContain(`from"${framework}"`);
});
