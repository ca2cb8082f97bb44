import type { VNode } from "preact";
import { act } from "../../lib/acts.ts";
import { call, type Result } from "../../lib/api.ts";
import { href } from "../../lib/route.ts";
import { hasAllProjects } from "../../lib/session.ts";
import { When } from "../../ui/bits.tsx";
import { Button } from "../../ui/button.tsx";

type Folder = NonNullable<Result<"inbox">["folders"]>[number];

const NEWS = { joined: "joined", moved: "moved, and keeps", remote: "changed its remote, and keeps" };

/** Repositories' folders, of any project, that the owner has yet to accept. */
export function Folders({ folders }: { folders: Folder[] }): VNode | null {
  if (folders.length === 0) return null;
  return (
    <section class="folders" aria-label="Folders">
      <h2 class="eyebrow">Do you know these folders?</h2>
      <ul class="card list">
        {folders.map(({ id, project, path, machine, user, origin, at, news = "joined" }) => (
          <li key={`${project} ${id}`} class="entry">
            <div>
              <code>{path}</code> {NEWS[news]}{" "}
              <a class="entity-link" href={href("history", { project })}>
                {project}
              </a>
              <div class="meta">
                {user && <span>{user}</span>}
                {machine && <span>on {machine}</span>}
                {origin && <span>remote {origin}</span>}
                <When at={at} />
              </div>
            </div>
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
    </section>
  );
}
