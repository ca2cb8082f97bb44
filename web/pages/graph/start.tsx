import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { report } from "../../lib/acts.ts";
import { asFailure, call } from "../../lib/api.ts";
import { useLoad } from "../../lib/query.ts";
import { go, href } from "../../lib/route.ts";
import { valuesOf } from "../../ui/dialog.tsx";
import { EntityField } from "../../ui/entity-field.tsx";
import { startAt } from "./exploration.ts";

const MOST_OFFERED = 8;

/** The names that begin with what was typed, or have it as a word. */
async function namesWith(typed: string): Promise<string[]> {
  const [{ entities }, { results }] = await Promise.all([
    call("entities", { prefix: typed, limit: MOST_OFFERED }),
    call("recall", { query: typed, kinds: ["entity"] }),
  ]);
  const within = results.flatMap(({ about }) => (about?.toLowerCase().includes(typed.toLowerCase()) ? about : []));
  return [...new Set([...entities.map(({ name }) => name), ...within])].slice(0, MOST_OFFERED);
}

/** A whole name or an alias stands as it is, and a part stands for the only name that has it. */
async function meantBy(typed: string): Promise<string> {
  try {
    await call("neighbours", { name: typed, limit: 1 });
    return typed;
  } catch (error) {
    if (asFailure(error).code !== "unknown_entity") throw error;
    const [only = typed, ...others] = await namesWith(typed);
    return others.length === 0 ? only : typed;
  }
}

export function StartField({ name }: { name?: string }): VNode {
  const form = useRef<HTMLFormElement>(null);
  // Puts the whole name in place of what was typed.
  useLayoutEffect(() => form.current?.reset(), [name]);
  function submit(event: SubmitEvent & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    meantBy(valuesOf(event.currentTarget)("start").trim()).then((meant) => go("graph", startAt(meant)), report);
  }
  return (
    <form ref={form} class="start-at" onSubmit={submit}>
      <EntityField label="Start at" name="start" initial={name} />
    </form>
  );
}

export function UnknownStart({ name }: { name: string }): VNode {
  const names = useLoad(name, () => namesWith(name)).data;
  return (
    <div class="notice row unknown-start" role="status">
      <p>
        No entity is named “{name}”. {names && (names.length > 0 ? "Start at:" : "Try another word of its name.")}
      </p>
      {names?.map((one) => (
        <a key={one} class="button" href={href("graph", startAt(one))}>
          {one}
        </a>
      ))}
    </div>
  );
}
