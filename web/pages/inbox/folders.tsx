import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { act } from "../../lib/acts.ts";
import { call } from "../../lib/api.ts";
import { href } from "../../lib/route.ts";
import { hasAllProjects } from "../../lib/session.ts";
import { Button } from "../../ui/button.tsx";
import { DetachDialog, type Folder, FolderDetails } from "../../ui/folder.tsx";

const NEWS = { joined: "joined", moved: "moved, and keeps", remote: "changed its remote, and keeps" };

/** Repositories' folders, of any project, that the owner has yet to accept. */
export function Folders({ folders }: { folders: Folder[] }): VNode | null {
  const [detaching, setDetaching] = useState<Folder>();
  if (folders.length === 0) return null;
  return (
    <section class="folders" aria-label="Folders">
      <h2 class="eyebrow">Do you know these folders?</h2>
      <ul class="card list">
        {folders.map((folder) => (
          <li key={`${folder.project} ${folder.id}`} class="entry">
            <div>
              <code>{folder.path}</code> {NEWS[folder.news ?? "joined"]}{" "}
              <a class="entity-link" href={href("history", { project: folder.project })}>
                {folder.project}
              </a>
              <FolderDetails folder={folder} />
            </div>
            {hasAllProjects.value && (
              <Button tone="quiet" label={`Detach ${folder.path}`} onClick={() => setDetaching(folder)}>
                Detach…
              </Button>
            )}
          </li>
        ))}
        <li class="entry">
          <div class="muted">A folder can claim any remote. What it wrote is in the project’s history.</div>
          {hasAllProjects.value && (
            <Button
              onClick={() =>
                act("Folders accepted", call("projectFolders", { accept: true, ids: folders.map(({ id }) => id) }))
              }
            >
              Accept these
            </Button>
          )}
        </li>
      </ul>
      {detaching && <DetachDialog folder={detaching} onClose={() => setDetaching(undefined)} />}
    </section>
  );
}
