import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installCopy } from "../../support/install.ts";
import { cairn, packageRoot } from "../../support/process.ts";
import { scratchFile } from "../../support/scratch.ts";

test("with the rest of the program missing, a command fails, but a hook exits with 0", async () => {
  const bin = scratchFile("cairn.mjs", readFileSync(join(packageRoot, "dist/cairn.js")));
  const failure = { stdout: "", stderr: expect.stringContaining("MODULE_NOT_FOUND") };
  expect(await cairn(["status"], { bin })).toMatchObject({ ...failure, code: 1 });
  expect(await cairn(["undo", "--client", "hook"], { bin })).toMatchObject({ ...failure, code: 1 });
  expect(await cairn(["hook", "prompt", "--client", "codex"], { bin })).toMatchObject({ ...failure, code: 0 });
});

test("the Node that made the build takes its bytecode", () => {
  const program = `import { preload } from "./node_modules/.cache/cairn/precompiled.js";
    import { resolve } from "node:path";
    console.log(preload(resolve("dist/cli/start.cjs")).cachedDataRejected);`;
  const args = ["--input-type=module", "--eval", program];
  expect(execFileSync(process.execPath, args, { cwd: packageRoot, env: {}, encoding: "utf8" })).toBe("false\n");
});

test.each([
  ["missing", (file: string) => rmSync(file)],
  ["cut short", (file: string) => truncateSync(file, 100_000)],
])("a command runs when the bytecode is %s", async (_, spoil) => {
  const { folder, bin } = installCopy();
  const files = readdirSync(join(folder, "dist/cli")).filter((name) => name.endsWith(".bytecode"));
  expect(files).toHaveLength(1);
  spoil(join(folder, "dist/cli", files[0]));
  expect(await cairn(["project", "list"], { bin })).toMatchObject({ code: 0, stdout: "personal\n" });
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
