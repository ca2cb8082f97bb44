import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useQuery } from "../lib/query.ts";
import { href } from "../lib/route.ts";
import { Dialog, Field } from "../ui/dialog.tsx";
import { Loaded } from "../ui/states.tsx";

/** An app may have more users than any list can show. */
export function FindUser({ onClose }: { onClose(): void }): VNode {
  const [start, setStart] = useState("");
  const query = useQuery("projectList", { users: start });
  return (
    <Dialog title="Find a user" onClose={onClose}>
      <div class="stack">
        <Field label="Their id, or how it begins" name="user" onInput={setStart} />
        <Loaded query={query}>
          {({ projects, next }) => (
            <>
              <ul class="list">
                {projects.map(({ name }) => (
                  <li key={name} class="entry">
                    <a class="entity-link" href={href("inbox", { project: name })} onClick={onClose}>
                      {name}
                    </a>
                  </li>
                ))}
              </ul>
              {projects.length === 0 && <p class="muted">No user's id begins with that. Capitals count.</p>}
              {next && <p class="muted">There are more. Type more of the id.</p>}
            </>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}
