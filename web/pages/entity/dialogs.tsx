import type { VNode } from "preact";
import { actOrThrow } from "../../lib/acts.ts";
import { call, type Input, type Result } from "../../lib/api.ts";
import { replace, route } from "../../lib/route.ts";
import { Field, FormDialog, type Values } from "../../ui/dialog.tsx";
import { EntityField } from "../../ui/entity-field.tsx";

interface Props {
  entity: Result<"entity">;
  onClose(): void;
}

/** Applies edits after which the entity is called `to`, and follows it there, and back again if they are undone. */
async function revise(message: string, edits: Input<"revise">["edits"], from: string, to: string): Promise<void> {
  if (edits.length === 0) return;
  await actOrThrow(message, call("revise", { edits }), {
    afterUndo() {
      if (route.value.page === "entity" && route.value.params.name === to) replace("entity", { name: from });
    },
  });
  replace("entity", { name: to });
}

export function DetailsDialog({ entity: { name, type, tags }, onClose }: Props): VNode {
  function save(value: Values): Promise<void> {
    const wanted =
      value("tags") === tags.join(", ")
        ? tags
        : value("tags")
            .split(/\s*,\s*/)
            .filter(Boolean);
    const addTags = wanted.filter((tag) => !tags.includes(tag));
    const removeTags = tags.filter((tag) => !wanted.includes(tag));
    const newName = value("name");
    const edits = [
      value("type") !== type && ({ action: "retype", name, type: value("type") } as const),
      addTags.length + removeTags.length > 0 && ({ action: "tag", name, addTags, removeTags } as const),
      newName !== name && ({ action: "rename", name, newName } as const),
    ].filter((edit) => edit !== false);
    return revise(newName === name ? "Saved" : `Renamed to ${newName}`, edits, name, newName);
  }
  return (
    <FormDialog title="Rename or relabel" action="Save" onSubmit={save} onClose={onClose}>
      <Field label="Name" name="name" initial={name} required />
      <Field label="Type" name="type" initial={type} required />
      <Field label="Tags, with commas between" name="tags" initial={tags.join(", ")} />
    </FormDialog>
  );
}

export function MergeDialog({ entity: { name }, onClose }: Props): VNode {
  const merge = (into: string): Promise<void> =>
    revise(`Merged into ${into}`, [{ action: "merge", name, into }], name, into);
  return (
    <FormDialog title={`Merge ${name}`} action="Merge" onSubmit={(value) => merge(value("into"))} onClose={onClose}>
      <p class="muted">
        Its facts and links move to the other entity, and its name stays as an alias. You can undo this.
      </p>
      <EntityField label="Into" name="into" />
    </FormDialog>
  );
}
