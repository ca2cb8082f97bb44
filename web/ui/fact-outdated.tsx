import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { useQuery } from "../lib/query.ts";
import { href } from "../lib/route.ts";
import { Dialog } from "./dialog.tsx";
import { PairList } from "./pair-list.tsx";
import { Loaded } from "./states.tsx";

function SettleDialog({ id, onClose }: { id: string; onClose(): void }): VNode {
  const query = useQuery("pairs", { older: id });
  const isSettled = query.data?.pairs.length === 0;
  useEffect(() => {
    if (isSettled) onClose();
  }, [isSettled]);
  return (
    <Dialog title="A newer fact may replace this one" onClose={onClose}>
      <Loaded query={query}>{({ pairs }) => <PairList pairs={pairs} />}</Loaded>
    </Dialog>
  );
}

/** Marks a fact that a newer one may have replaced, and leads to the way to settle it. */
export function Outdated({ fact }: { fact: { id: string; outdatedBy?: string; project?: string } }): VNode | null {
  const [open, setOpen] = useState(false);
  const { id, outdatedBy, project } = fact;
  // Otherwise the dialog could open again by itself when the answer is undone.
  useLayoutEffect(() => setOpen(false), [Boolean(outdatedBy)]);
  if (!outdatedBy) return null;
  if (project) {
    return (
      <a class="badge warn" href={href("pairs", { project })}>
        May be outdated
      </a>
    );
  }
  return (
    <>
      <button type="button" class="badge warn" onClick={() => setOpen(true)}>
        May be outdated. Settle…
      </button>
      {open && <SettleDialog id={id} onClose={() => setOpen(false)} />}
    </>
  );
}
