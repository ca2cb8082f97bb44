import type { ComponentChildren, VNode } from "preact";
import { actOrThrow } from "../lib/acts.ts";
import { call, type Result } from "../lib/api.ts";
import { When } from "./bits.tsx";
import { FormDialog } from "./dialog.tsx";

/** A repository's folder that has written to a project. */
export type Folder = Result<"projectFolders">["folders"][number];

export function FolderDetails({ folder, children }: { folder: Folder; children?: ComponentChildren }): VNode {
  const { user, machine, origin, at } = folder;
  return (
    <div class="meta">
      {children}
      {user && <span>{user}</span>}
      {machine && <span>on {machine}</span>}
      {origin && <span>remote {origin}</span>}
      <When at={at} />
    </div>
  );
}

export function DetachDialog({ folder, onClose }: { folder: Folder; onClose(): void }): VNode {
  return (
    <FormDialog
      title="Detach this folder?"
      action="Detach"
      danger
      onSubmit={() => actOrThrow("Folder detached", call("projectFolders", { detach: folder.id }))}
      onClose={onClose}
    >
      <p class="target">{folder.path ?? folder.origin}</p>
      <p class="muted">
        It is no longer tied to {folder.project}, where what it wrote stays. At its next use it finds a project anew, so
        a folder that still has this project’s remote joins again, and the inbox says so.
      </p>
    </FormDialog>
  );
}
