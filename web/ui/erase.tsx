import type { VNode } from "preact";
import { forgetActs, toast } from "../lib/acts.ts";
import { call, type Input, type Result } from "../lib/api.ts";
import { count } from "../lib/format.ts";
import { wrote } from "../lib/live.ts";
import { useQuery } from "../lib/query.ts";
import { ConfirmDialog } from "./dialog.tsx";
import { Loaded } from "./states.tsx";

interface Props {
  /** Such as "this fact". */
  what: string;
  shown: string;
  target: Input<"erase">;
  onErased?(): void;
  onClose(): void;
}

function reach({ erased }: Result<"erase">): string {
  const { entities, facts, proposals, rejections, passages, blanked } = erased ?? {};
  const amounts = { entity: entities, fact: facts, proposal: proposals, rejection: rejections, passage: passages };
  const gone = Object.entries(amounts).flatMap(([noun, amount]) => (amount ? count(amount, noun) : []));
  return `This destroys ${gone.join(", ") || "its text"}${blanked ? `, and blanks the words in ${count(blanked, "passage")}` : ""}.`;
}

export function EraseDialog({ what, shown, target, onErased, onClose }: Props): VNode {
  const preview = useQuery("erase", { ...target, dryRun: true }, { hold: true });
  async function erase(): Promise<void> {
    const { notices = [], pending, left = [] } = await call("erase", target);
    forgetActs();
    const places = left.map(
      ({ project, table, rows }) => `${count(rows, "row")} of ${table} in ${project ?? "the store"}`,
    );
    const erased = places.length > 0 ? "Erased, but other records have the same text" : "Erased for good";
    toast.value = {
      message: pending ? "Erased, but not yet from the files" : erased,
      detail: [...(places.length > 0 ? [`It is still in ${places.join(", ")}.`] : []), ...notices].join(" "),
      failed: pending,
    };
    onErased?.();
    wrote();
  }
  return (
    <ConfirmDialog title={`Erase ${what}?`} action="Erase for good" word="erase" onSubmit={erase} onClose={onClose}>
      <p class="target">{shown}</p>
      <Loaded query={preview}>{(result) => <p>{reach(result)}</p>}</Loaded>
      <p class="muted">
        The text leaves the history too, so <strong>this cannot be undone.</strong> Backups made earlier still hold it.
        To remove something in a way that can be undone, use Forget.
      </p>
    </ConfirmDialog>
  );
}
