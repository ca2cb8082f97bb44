import { z } from "zod";

/** What the operations behind the hooks return, for `frame`. */
export const framedOutput = z.object({
  lines: z.array(z.object({ key: z.string(), text: z.string(), section: z.string().optional() })),
  ending: z.string().optional(),
});
