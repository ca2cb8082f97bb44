// A version stands for what the owner was shown, so that a decision applies to that and to nothing written since.
import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { maskedData } from "../../base/secrets.ts";
import { digest, some } from "../../base/text.ts";
import type { ShownFact } from "../facts/present.ts";
import type { Effect } from "./effects.ts";

export const versionField = z.string().describe("Changes with what it says. Approving can be made to depend on it");

/** Of the text as reads mask it, or a reader could check guesses of a password against it. */
export const versionOf = (shown: unknown[]): string => digest(JSON.stringify(maskedData(shown)), 12);

/**
 * Standing is no part of it, so a fact that was just kept can be pinned. `effects` are those of keeping a proposal. One
 * that has any is another version once it is kept, since they have happened and it may have gained a start.
 */
export function versionOfFact(
  fact: Pick<ShownFact, "about" | "text" | "relation" | "to" | "validFrom" | "validUntil" | "rule">,
  effects: readonly Effect[] = [],
): string {
  const { about, text, relation, to, validFrom, validUntil, rule } = fact;
  const others = effects.map(({ kind, statement, standing }) => [kind, statement, standing]);
  return versionOf([about, text, relation, to, validFrom, validUntil, rule, others]);
}

export function changedSinceShown(ids: string[]): CairnError {
  return new CairnError("changed_since_shown", {
    kind: "conflict",
    message: `Nothing was decided: ${some(ids)} changed after ${ids.length === 1 ? "it was" : "they were"} shown.`,
    fix: "Read the new version, and decide again.",
    details: { ids },
  });
}
