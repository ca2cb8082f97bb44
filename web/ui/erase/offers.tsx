import { Eraser } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type ErasingRecord, eraseRecord, eraseWords, erasing, MASK } from "../../lib/erasing.ts";
import { useKeys } from "../../lib/keys.ts";
import { useDebounced } from "../../lib/query.ts";
import { isOwner } from "../../lib/session.ts";
import { Button } from "../button.tsx";
import { type Claim, sentence } from "../fact.tsx";

/** A fact, a proposal or a rejection, as something to erase. */
export const erasableFact = (fact: Claim & { id: string }, what = "this fact"): ErasingRecord => ({
  what,
  shown: sentence(fact),
  text: fact.text ?? fact.to,
  target: { ids: [fact.id] },
});

export function EraseButton({ record }: { record: ErasingRecord }): VNode | null {
  if (!isOwner.value) return null;
  return <Button icon={Eraser} label={`Erase ${record.what}…`} tone="quiet" onClick={() => eraseRecord(record)} />;
}

/** The text that is selected on the page. A masked secret is known only by the words around it, so those come too. */
function selectedText(): string {
  const selection = getSelection();
  if (!selection || selection.isCollapsed || !selection.anchorNode?.parentElement?.closest("main")) return "";
  const text = selection.toString().trim();
  const { startContainer, startOffset } = selection.getRangeAt(0);
  const whole = startContainer.textContent ?? "";
  const line = whole.slice(whole.lastIndexOf("\n", startOffset) + 1).split("\n")[0] ?? "";
  return /^\[?redacted\]?$/.test(text) && line.includes(MASK) ? line.trim() : text;
}

/** The way to erase words from any page: a button, a key, and an offer while text is selected. */
export function EraseWords(): VNode {
  const [selected, setSelected] = useState("");
  // A tap on the offer clears the selection before it counts as a click.
  const offered = useDebounced(selected, 300);
  useEffect(() => {
    const follow = (): void => setSelected(selectedText());
    document.addEventListener("selectionchange", follow);
    return () => document.removeEventListener("selectionchange", follow);
  }, []);
  function open(): void {
    // A row that shows one record has that record's id.
    const shownIn = getSelection()?.anchorNode?.parentElement?.closest("li[id]")?.id;
    eraseWords(selectedText() || offered, { shownIn });
    getSelection()?.removeAllRanges();
  }
  useKeys({ E: open });
  return (
    <div class="erase-words" onMouseDownCapture={(event) => event.preventDefault()}>
      <Button icon={Eraser} label="Erase words…" tone="quiet" onClick={open} />
      {offered && !erasing.value && (
        <div class="erase-offer">
          <Button icon={Eraser} hint="⇧ E" onClick={open}>
            Erase these words everywhere…
          </Button>
        </div>
      )}
    </div>
  );
}
