import type { ComponentChildren, VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { useDebounced, useQuery } from "../lib/query.ts";
import { Field } from "./dialog.tsx";

interface Props {
  label: string;
  name: string;
  initial?: string;
  /** A name that is no entity yet becomes one. */
  creates?: boolean;
  /** Further fields for a new entity. */
  children?: ComponentChildren;
}

function IfNew({ name, children }: { name: string; children: ComponentChildren }): VNode | null {
  const [missing] = useQuery("open", { names: [name] }).data?.missing ?? [];
  if (!missing) return null;
  return (
    <>
      <small class="muted">“{missing}” is new, and will be added.</small>
      {children}
    </>
  );
}

/** A field for an entity's name, which suggests those that exist. */
export function EntityField({ label, name, initial = "", creates, children }: Props): VNode {
  const [typed, setTyped] = useState(initial);
  const list = useId();
  const prefix = useDebounced(typed);
  const found = useQuery("entities", { prefix, limit: 8 }).data?.entities ?? [];
  const wanted = prefix.trim();
  return (
    <div>
      <Field label={label} name={name} initial={initial} list={list} required onInput={setTyped} />
      <datalist id={list}>
        {found.map((entity) => (
          <option key={entity.id} value={entity.name} />
        ))}
      </datalist>
      {creates && wanted && prefix !== initial && <IfNew name={wanted}>{children}</IfNew>}
    </div>
  );
}
