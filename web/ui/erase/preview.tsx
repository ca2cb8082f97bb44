import type { VNode } from "preact";
import { count, counts } from "../../lib/format.ts";
import { type EraseResult, inWords, leftIn, Places } from "./places.tsx";

/** What an erase would do, in a sentence. Empty if it would do nothing. */
export function reach({ erased, altered = [], cancelled = [] }: EraseResult): string {
  const { entities, facts, proposals, rejections, passages, studied, blanked } = erased ?? {};
  const gone = counts({
    entity: entities,
    fact: facts,
    proposal: proposals,
    rejection: rejections,
    passage: passages,
    "study record": studied,
  });
  const kept = [...(blanked ? [{ table: "passages", rows: blanked }] : []), ...altered];
  const deeds = [
    gone && `destroys ${gone}`,
    kept.length > 0 && `blanks the words in ${inWords(kept)}`,
    cancelled.length > 0 && `cancels ${count(cancelled.length, "job")}`,
  ].filter(Boolean);
  return deeds.length > 0 ? `This ${deeds.join(", and ")}.` : "";
}

export function Preview({ result, otherwise }: { result: EraseResult; otherwise: string }): VNode {
  const { left = [] } = result;
  return (
    <>
      <Places result={result} />
      <p>{reach(result) || otherwise}</p>
      {left.length > 0 && <p class="notice">The text would stay in {leftIn(result)}</p>}
    </>
  );
}
