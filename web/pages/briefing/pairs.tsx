import type { VNode } from "preact";
import { usePages } from "../../lib/query.ts";
import { PairList } from "../../ui/pair-list.tsx";
import { Empty, Listed } from "../../ui/states.tsx";
import { BriefingHead } from "./head.tsx";

export function PairsPage(): VNode {
  const pages = usePages("pairs", {});
  const empty = <Empty title="Nothing is unsettled">No fact seems to have been replaced by a newer one.</Empty>;
  return (
    <>
      <BriefingHead lead="A newer fact may have replaced an older one. “Replaced” ends the older. Until you decide, both hold." />
      <Listed pages={pages} items={(page) => page.pairs} empty={empty}>
        {(pairs) => <PairList pairs={pairs} />}
      </Listed>
    </>
  );
}
