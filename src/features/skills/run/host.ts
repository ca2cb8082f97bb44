import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../../base/text.ts";
import { kernelLimits, supervisor } from "./limits.ts";
import { runProcess } from "./process.ts";
import { PYTHON_DEFAULTS, type Task } from "./task.ts";

/** uv keeps an environment for each path, so runs with the same dependencies take the first free one of a few names. */
function writeScript(folder: string, block: string, text: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let slot = 0; ; slot++) {
    const path = join(folder, `run-${digest(block, 12)}-${slot}.py`);
    try {
      writeFileSync(path, text, { flag: "wx", mode: 0o600 });
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}

/** uv runs this, which becomes the script. So the limits bind the script, and not the installing of its dependencies. */
function starterFor(script: string, { file, settings }: Task): string {
  const become = `import os, sys\nos.execv(sys.executable, [sys.executable, ${JSON.stringify(script)}])\n`;
  return `${file.block}\n\n${kernelLimits(settings)}${become}`;
}

export async function runOnHost(task: Task, folder: string): Promise<number> {
  const { file, uv, settings, inherited, variables, io } = task;
  const script = writeScript(folder, file.block, file.text);
  let path = script;
  try {
    // Windows has no such limits.
    if (process.platform !== "win32") path = writeScript(folder, file.block, starterFor(script, task));
    const env = { ...PYTHON_DEFAULTS, ...inherited, ...variables };
    return await runProcess(uv, ["run", path], { ...io, env, supervise: supervisor(settings) });
  } finally {
    for (const written of [script, path]) rmSync(written, { force: true });
  }
}
