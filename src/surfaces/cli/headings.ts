import type { Op } from "../../ops/define.ts";
import type { Feature } from "../../ops/feature.ts";

/** The groups of commands in `cairn --help`, in order. */
export const HEADINGS = {
  everyday: "Everyday:",
  control: "Control what agents write:",
  serving: "Set up and serve:",
  store: "Look after the store:",
  toolsets: "Extraction, learning, skills and queries:",
} as const;

export function headingOf(op: Op, { tools, toolset }: Feature): string {
  if (tools?.includes(op)) return HEADINGS.everyday;
  if (toolset) return HEADINGS.toolsets;
  return op.access === "owner" && !op.storeWide ? HEADINGS.control : HEADINGS.store;
}
