import { type Failure, Refusal } from "./api.ts";
import { go, type Params } from "./route.ts";

/** A button that mends a failure, or leads to where it can be mended. */
export interface Remedy {
  label: string;
  run(): unknown;
}

export interface Wording {
  message: string;
  fix?: string;
  remedy?: Remedy;
}

const visit = (label: string, page: string, params?: Params): Remedy => ({ label, run: () => go(page, params) });

/** What the page says for each of the server's codes. Where no `message` is given, the server's names the cause. */
const WORDINGS: Record<string, (refusal: Refusal) => Partial<Wording>> = {
  changed_since_shown: () => ({
    message: "Nothing was decided: it changed after it was shown.",
    fix: "The page now has the new version. Read it, and decide again.",
  }),
  invalid_query: ({ fix }) => ({ fix }),
  unknown_entity: () => ({ remedy: visit("See all entities", "entities") }),
};

/** A failure as the page says it. The server's fix is for an agent or a terminal, so it is left out unless asked for above. */
export function worded(failure: Failure): Wording {
  if (!(failure instanceof Refusal)) return { message: failure.message, fix: failure.fix };
  return { message: failure.message, ...WORDINGS[failure.code]?.(failure) };
}
