import type { OpContext } from "../../../ops/define.ts";
import type { RunOptions, RunRequest, RunResult } from "./execute.ts";

/** Runs code after the scripts that it imports. A non-zero exit is a result; a run that is stopped is an error. */
export async function execute(context: OpContext, request: RunRequest, options: RunOptions = {}): Promise<RunResult> {
  const { executeRun } = await import("./execute.ts");
  return context.atMostOnce((outside) => executeRun(context, request, options, outside));
}
