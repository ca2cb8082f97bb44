import type { OpContext } from "../../../ops/define.ts";
import type { RunOptions, RunRequest, RunResult } from "./execute.ts";

/** Runs code after the scripts that it imports. A non-zero exit is a result; running out of time is an error. */
export async function execute(context: OpContext, request: RunRequest, options: RunOptions = {}): Promise<RunResult> {
  return (await import("./execute.ts")).executeRun(context, request, options);
}
