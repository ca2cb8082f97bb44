import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./button.tsx";
import { Field, valuesOf } from "./dialog.tsx";
import { EntityField } from "./entity-field.tsx";
import type { Claim } from "./fact.tsx";

export type Wording = { text: string } | { relation: string; to: string };

interface Props {
  fact: Claim;
  action: string;
  /** The editor closes if this gives a result, and otherwise keeps what was typed. */
  onSave(wording: Wording): Promise<unknown>;
  onClose(): void;
}

export function FactEditor({ fact, action, onSave, onClose }: Props): VNode {
  const form = useRef<HTMLFormElement>(null);
  const [busy, setBusy] = useState(false);
  useLayoutEffect(() => {
    const field = form.current?.querySelector<HTMLInputElement>("textarea, input");
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }, []);

  async function save(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (busy || !form.current) return;
    const value = valuesOf(form.current);
    setBusy(true);
    const saved = await onSave(
      fact.relation === undefined ? { text: value("text") } : { relation: value("relation"), to: value("to") },
    );
    setBusy(false);
    if (saved) onClose();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (event.key === "Escape") onClose();
    if (event.key === "Enter" && !event.shiftKey && event.target instanceof HTMLTextAreaElement) {
      event.preventDefault();
      form.current?.requestSubmit();
    }
  }

  return (
    <form ref={form} class="editor" onSubmit={save} onKeyDown={onKeyDown}>
      <strong>{fact.about}</strong>
      {fact.relation === undefined ? (
        <textarea name="text" aria-label={`Fact about ${fact.about}`} defaultValue={fact.text} rows={2} required />
      ) : (
        <div class="fields">
          <Field label="Relation" name="relation" initial={fact.relation} placeholder="works_at" required />
          <EntityField label="To" name="to" initial={fact.to} creates />
        </div>
      )}
      <div class="row">
        <Button submit tone="primary" hint="↵" disabled={busy}>
          {action}
        </Button>
        <Button tone="quiet" hint="Esc" onClick={onClose}>
          Cancel
        </Button>
      </div>
    </form>
  );
}
