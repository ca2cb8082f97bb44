import { z } from "zod";
import { defineOp, type Op } from "../ops/define.ts";
import type { Tool } from "./calls.ts";

/**
 * A result starts with `success`, which is true unless `run` says otherwise. If `run` throws, what `refusal` makes of
 * that follows `success: false`; where it gives nothing, the call is an error.
 */
export function defineSuccessTool<Input extends z.ZodObject>(
  { run, ...tool }: Tool<Input, object>,
  refusal: (error: unknown) => { error: string } | undefined,
): Op {
  return defineOp({
    ...tool,
    foreign: { undeclared: true },
    output: z.looseObject({ success: z.boolean() }),
    async run(input, context) {
      try {
        return { success: true, ...(await run(input, context)) };
      } catch (error) {
        const refused = refusal(error);
        if (!refused) throw error;
        return { success: false, ...refused };
      }
    },
    text: (result) => JSON.stringify(result),
  });
}
