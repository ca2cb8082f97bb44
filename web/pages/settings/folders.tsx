import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useQuery } from "../../lib/query.ts";
import { Button } from "../../ui/button.tsx";
import { DetachDialog, type Folder, FolderDetails } from "../../ui/folder.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Setting } from "./setting.tsx";

export function Folders(): VNode {
  const query = useQuery("projectFolders", {});
  const [detaching, setDetaching] = useState<Folder>();
  return (
    <Setting title="Repositories" about="The folders that agents have written from, and the project of each.">
      <Loaded query={query}>
        {({ folders }) => (
          <ul class="card list folders-known">
            {folders.map((folder) => (
              <li key={`${folder.project} ${folder.id}`} class="entry">
                <div>
                  <strong>{folder.path ?? "Any clone"}</strong>{" "}
                  {folder.news && <span class="badge warn">Not accepted yet</span>}
                  <FolderDetails folder={folder}>
                    <span>project {folder.project}</span>
                  </FolderDetails>
                </div>
                <Button
                  tone="quiet"
                  label={`Detach ${folder.path ?? folder.origin}`}
                  onClick={() => setDetaching(folder)}
                >
                  Detach…
                </Button>
              </li>
            ))}
            {folders.length === 0 && <li class="entry muted">No repository has written here yet.</li>}
          </ul>
        )}
      </Loaded>
      {detaching && <DetachDialog folder={detaching} onClose={() => setDetaching(undefined)} />}
    </Setting>
  );
}
