import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { cairn, commandLine, packageRoot } from "../../support/process.ts";
import { scratchFile } from "../../support/scratch.ts";

test("V8 accepts the code cache that the build made", () => {
  const { env, cwd } = commandLine([]);
  const executable = pathToFileURL(join(packageRoot, "dist/cairn.js"));
  const program = `const { script } = await import("${executable}"); console.log(script.cachedDataRejected);`;
  const options = { env, cwd, input: "", stdio: "pipe", encoding: "utf8" } as const;
  expect(execFileSync(process.execPath, ["--input-type=module", "--eval", program], options)).toBe("false\n");
});

test("with the rest of the program missing, a command fails, but a hook exits with 0", async () => {
  const bin = scratchFile("cairn.mjs", readFileSync(join(packageRoot, "dist/cairn.js")));
  const failure = { stdout: "", stderr: expect.stringContaining("start.cjs") };
  expect(await cairn(["status"], { bin })).toMatchObject({ ...failure, code: 1 });
  expect(await cairn(["hook", "prompt", "--client", "codex"], { bin })).toMatchObject({ ...failure, code: 0 });
});
