import { Pencil, Plus, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { actOrThrow, toast } from "../../lib/acts.ts";
import { call } from "../../lib/api.ts";
import { pulse } from "../../lib/live.ts";
import { createProject } from "../../lib/projects.ts";
import { useQuery } from "../../lib/query.ts";
import { go, href, replace } from "../../lib/route.ts";
import { canWrite, hasAllProjects, isOwner, projectLabel } from "../../lib/session.ts";
import { Button } from "../../ui/button.tsx";
import { ConfirmDialog, Field, FormDialog } from "../../ui/dialog.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Setting } from "./setting.tsx";

async function begin(name: string): Promise<void> {
  await createProject(name);
  go("inbox", { project: name });
  toast.value = { message: `Created ${name}. You are in it now` };
}

/** Names differ by their capitals, which a person may not mean. */
function NewProject({ names, onClose }: { names: string[]; onClose(): void }): VNode {
  const [typed, setTyped] = useState("");
  const alike = names.includes(typed) ? undefined : names.find((name) => name.toLowerCase() === typed.toLowerCase());
  return (
    <FormDialog title="New project" action="Create" onClose={onClose} onSubmit={(value) => begin(value("name"))}>
      <Field label="Name" name="name" required onInput={(value) => setTyped(value.trim())} />
      {alike && <p class="notice">There is already a project named “{alike}”. This would be a second, separate one.</p>}
    </FormDialog>
  );
}

export function Projects(): VNode {
  const query = useQuery("projectList", {});
  const [[dialog, name], setDialog] = useState<["create" | "rename" | "delete" | undefined, string]>([undefined, ""]);
  const close = (): void => setDialog([undefined, ""]);
  const open = pulse.value?.project;

  /** `next` is the project to show afterwards, if it was the open one that changed. */
  async function apply(message: string, write: Promise<object>, next?: string): Promise<void> {
    await actOrThrow(message, write);
    if (name === open) replace("settings", { project: next });
  }

  return (
    <Setting title="Projects" about="Each is a separate memory, with its own history and policy.">
      <Loaded query={query}>
        {({ projects }) => (
          <ul class="card list">
            {projects.map((one) => (
              <li key={one.name} class="entry">
                <div class="row">
                  <a class="entity-link" href={href("settings", { project: one.name })}>
                    {projectLabel(one.name)}
                  </a>
                  {one.name === open && <span class="badge good">Current</span>}
                </div>
                {isOwner.value && hasAllProjects.value && (
                  <>
                    <Button
                      icon={Pencil}
                      label={`Rename ${one.name}`}
                      tone="quiet"
                      onClick={() => setDialog(["rename", one.name])}
                    />
                    <Button
                      icon={Trash2}
                      label={`Delete ${one.name}`}
                      tone="quiet"
                      onClick={() => setDialog(["delete", one.name])}
                    />
                  </>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {canWrite.value && hasAllProjects.value && (
        <div>
          <Button icon={Plus} onClick={() => setDialog(["create", ""])}>
            New project
          </Button>
        </div>
      )}
      {dialog === "create" && <NewProject names={query.data?.projects.map((one) => one.name) ?? []} onClose={close} />}
      {dialog === "rename" && (
        <FormDialog
          title={`Rename ${name}`}
          action="Rename"
          onClose={close}
          onSubmit={(value) =>
            apply("Project renamed", call("projectRename", { name, newName: value("name") }), value("name"))
          }
        >
          <p class="muted">Clients that ask for the project by name will need the new one.</p>
          <Field label="Name" name="name" initial={name} required />
        </FormDialog>
      )}
      {dialog === "delete" && (
        <ConfirmDialog
          title={`Delete ${name}?`}
          action="Delete for good"
          word={name}
          onClose={close}
          onSubmit={() => apply(`Deleted ${name}`, call("projectDelete", { name, confirm: true }))}
        >
          <p class="muted">
            Its facts, sources and history all go. <strong>This cannot be undone.</strong>
          </p>
        </ConfirmDialog>
      )}
    </Setting>
  );
}
