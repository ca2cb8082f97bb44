import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { useDebounced, useQuery } from "../lib/query.ts";
import { Field } from "./dialog.tsx";

interface Props {
  label: string;
  name: string;
  initial?: string;
  /** A name that is no entity yet becomes one. */
  creates?: boolean;
}

/** A field for an entity's name, which suggests those that exist. */
export function EntityField({ label, name, initial = "", creates }: Props): VNode {
  const [typed, setTyped] = useState(initial);
  const list = useId();
  const prefix = useDebounced(typed);
  const { data, loading } = useQuery("entities", { prefix, limit: 8 });
  const found = data?.entities ?? [];
  const isNew = data && !loading && prefix === typed && typed.trim() !== "" && typed !== initial && found.length === 0;
  return (
    <div>
      <Field label={label} name={name} initial={initial} list={list} required onInput={setTyped} />
      <datalist id={list}>
        {found.map((entity) => (
          <option key={entity.id} value={entity.name} />
        ))}
      </datalist>
      {creates && isNew && <small class="muted">No entity's name begins so. A new name becomes a new entity.</small>}
    </div>
  );
}
