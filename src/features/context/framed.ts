import { z } from "zod";

/** A hook's own budget, in place of the setting of the process that answers it. */
export const tokensField = z.int().min(0).max(3000).optional();

/** What the operations behind the hooks return, for `frame`. */
export const framedOutput = z.object({
  lines: z.array(z.object({ key: z.string(), text: z.string(), section: z.string().optional() })),
  ending: z.string().optional(),
});
