import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { words } from "../lib/format.ts";
import { useQuery } from "../lib/query.ts";
import { Button } from "./button.tsx";
import { Field, valuesOf } from "./dialog.tsx";
import { EntityField } from "./entity-field.tsx";
import type { Claim } from "./fact.tsx";

export type Wording = { text: string } | { relation: string; to: string; toType?: string };

interface Props {
  fact: Claim;
  action: string;
  /** Asks for the type of a new entity at a link's end. */
  asksType?: boolean;
  /** The editor closes if this gives a result, and otherwise keeps what was typed. */
  onSave(wording: Wording): Promise<unknown>;
  onClose(): void;
}

/** It starts as the type of the entity that the link had. */
function TypeField({ like }: { like: string }): VNode | null {
  const { data } = useQuery("open", { names: [like] });
  return data ? <Field label="Its type" name="toType" initial={data.entities[0]?.type} placeholder="thing" /> : null;
}

export function FactEditor({ fact, action, asksType, onSave, onClose }: Props): VNode {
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
    // A relation that was left as shown keeps its stored spelling.
    const relation = fact.relation && value("relation") === words(fact.relation) ? fact.relation : value("relation");
    const link = { relation, to: value("to"), ...(asksType && { toType: value("toType") || "thing" }) };
    const saved = await onSave(fact.relation === undefined ? { text: value("text") } : link);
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
          <div>
            <Field label="Relation" name="relation" initial={words(fact.relation)} placeholder="works at" required />
          </div>
          <EntityField label="To" name="to" initial={fact.to} creates>
            {asksType && fact.to && <TypeField like={fact.to} />}
          </EntityField>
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
