import { maskedData } from "../base/secrets.ts";
import type { Op } from "./define.ts";

const MASKED =
  "A stored key or password is shown as [redacted]. `cairn tidy --kinds secret` lists such text, and `cairn erase` destroys it.";

/** Profiles, imports and older releases store text exactly, so every result of Cairn's own is masked on its way out. */
export function withoutSecrets<Result>(op: Op, result: Result, notices: Set<string>): Result {
  if (op.foreign || op.local || op.unmasked) return result;
  const shown = maskedData(result);
  if (shown !== result && op.access === "reader") notices.add(MASKED);
  return shown;
}
