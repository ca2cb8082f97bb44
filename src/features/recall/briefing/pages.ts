// The briefing as the first pages of `recall`. Its cursor goes on through whatever the briefing had no room for.
import { digest } from "../../../base/text.ts";
import type { OpContext } from "../../../ops/define.ts";
import { BRIEFING_TOKENS } from "../../../settings/settings.ts";
import { briefing } from "./briefing.ts";
import type { Briefed } from "./sections.ts";

/** How many of a cursor's numbers are the briefing's: how many were given, a checksum, and the newest id of two projects. */
export const MARK_LENGTH = 4;

export interface BriefingPages {
  /** Those that no page has given yet. */
  waiting: Briefed[];
  /** What must not be given again after the briefing. */
  ids: Set<string>;
  ending: string;
  /** The start of the cursor, once a page has taken so many of those waiting. */
  mark(taken: number): number[];
}

/** Each page draws the briefing up again. If that has since changed, a result may be repeated, but none is missed. */
export async function briefingPages(context: OpContext, [given = 0, was, ...before]: number[]): Promise<BriefingPages> {
  // A budget of 0 turns off what is given unasked, and this was asked for.
  const tokens = context.runtime.settings.briefingTokens || BRIEFING_TOKENS;
  const { results, ending, newest } = await briefing(context, tokens, before);
  const ids = results.map(({ id }) => id);
  const checksum = Buffer.from(digest(ids.join()), "base64url").readUIntBE(0, 3);
  const isSame = (was ?? checksum) === checksum;
  return {
    waiting: isSame ? results.slice(given) : [],
    ids: new Set(isSame ? ids : []),
    ending,
    mark: (taken) => [given + taken, was ?? checksum, newest[0] ?? 0, newest[1] ?? 0],
  };
}
