import type { z } from "zod";
import { invalid } from "../../base/errors.ts";
import { operations } from "../../catalog.ts";
import { tidy, unknownFinding } from "../../features/upkeep/index.ts";
import { type CallResult, findOp } from "../../ops/invoke.ts";
import type { Ask } from "./op-command.ts";
import type { Extension } from "./run.ts";

type Found = z.output<typeof tidy.output>;

/** `tidy` only reads, a page at a time. The command can also read on to the end, or apply a fix. */
export const tidyCommand: Extension = {
  addFlags: (command) =>
    command
      .option("--fix <id>", "Apply one finding's fix")
      .option("--swap", "With --fix: apply it the other way round")
      .option("--all", "Look through the whole project"),
  run({ ask, command }, input) {
    const { fix, swap, all } = command.opts();
    if (fix !== undefined) return applyFix(ask, fix, swap);
    if (swap) throw invalid("--swap needs --fix.", "Give the finding whose fix is to be turned round.");
    return all ? readAll(ask, input) : ask(tidy, input);
  },
};

async function readAll(ask: Ask, input: object): Promise<CallResult> {
  let result = (await ask(tidy, input)).result as Found;
  while (result.cursor !== undefined) {
    const page = (await ask(tidy, { ...input, cursor: result.cursor })).result as Found;
    result = { ...page, findings: [...result.findings, ...page.findings] };
  }
  return { result, text: () => tidy.text(result) };
}

async function applyFix(ask: Ask, id: string, swap = false): Promise<CallResult> {
  const [finding] = ((await ask(tidy, { id })).result as Found).findings;
  if (!finding) throw unknownFinding(id);
  if (!finding.fix) throw invalid("Nothing was changed: that finding has no fix to apply.", finding.reason);
  const fix = swap ? finding.swapped : finding.fix;
  if (!fix) throw invalid("Nothing was changed: that fix goes only one way.", "Leave out --swap.");
  const { label, operation, input } = fix;
  const { result, text } = await ask(findOp(operations, operation), input);
  return { result, text: () => `${label}. ${text()}` };
}
