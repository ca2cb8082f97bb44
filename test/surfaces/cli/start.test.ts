import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cairn, packageRoot } from "../../support/process.ts";
import { scratchFile } from "../../support/scratch.ts";

test("with the rest of the program missing, a command fails, but a hook exits with 0", async () => {
  const bin = scratchFile("cairn.mjs", readFileSync(join(packageRoot, "dist/cairn.js")));
  const failure = { stdout: "", stderr: expect.stringContaining("ERR_MODULE_NOT_FOUND") };
  expect(await cairn(["status"], { bin })).toMatchObject({ ...failure, code: 1 });
  expect(await cairn(["undo", "--client", "hook"], { bin })).toMatchObject({ ...failure, code: 1 });
  expect(await cairn(["hook", "prompt", "--client", "codex"], { bin })).toMatchObject({ ...failure, code: 0 });
});

test("a command that only mentions a hook fails like any other", async () => {
  const { code, stderr } = await cairn(["undo", "--client", "hook"]);
  expect(stderr).toContain("--client");
  expect(code).toBe(2);
});

test("a hook exits with 0 when its flags are wrong, wherever they stand", async () => {
  expect((await cairn(["hook", "prompt", "--client", "codex", "--nonsense"])).code).toBe(0);
  expect((await cairn(["--project", "work", "hook", "prompt"])).code).toBe(0);
});
