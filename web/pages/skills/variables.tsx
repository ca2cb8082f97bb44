import { KeyRound, Pencil, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { actOrThrow } from "../../lib/acts.ts";
import { call } from "../../lib/api.ts";
import { useKeys } from "../../lib/keys.ts";
import { isOwner } from "../../lib/session.ts";
import { Button } from "../../ui/button.tsx";
import { Field, FormDialog, type Values } from "../../ui/dialog.tsx";
import type { Detail } from "./nodes.tsx";
import { Part } from "./part.tsx";
import { SecretField } from "./secret-field.tsx";

function SecretDialog({ env, name, onClose }: { env: string; name: string; onClose(): void }): VNode {
  // The form's own values are trimmed, and a secret must arrive as it was typed.
  const value = useRef("");
  async function submit(values: Values): Promise<void> {
    const set = name || values("name");
    await actOrThrow(`Set ${set}`, call("secretSet", { env, name: set, value: value.current }));
  }
  const keep = (typed: string): void => {
    value.current = typed;
  };
  return (
    <FormDialog title={name ? `Replace ${name}` : "Set a secret"} action="Save" onSubmit={submit} onClose={onClose}>
      {!name && <Field label="Name" name="name" placeholder="API_KEY" required />}
      <SecretField onInput={keep} />
      <p class="muted">It is stored encrypted and given only to runs. It is never shown again.</p>
    </FormDialog>
  );
}

function RemoveDialog({ node, name, onClose }: { node: Detail; name: string; onClose(): void }): VNode {
  async function submit(): Promise<void> {
    await actOrThrow(`Removed ${name}`, call("skillSave", { name: node.name, kind: "env", variables: [name] }));
  }
  return (
    <FormDialog title={`Remove ${name}`} action="Remove" danger onSubmit={submit} onClose={onClose}>
      <p>Runs will no longer get it.</p>
      <p class="muted">
        History keeps its value, encrypted if it is a secret, so that you can undo this. If a key has leaked, revoke it
        where it was issued.
      </p>
    </FormDialog>
  );
}

export function Variables({ node }: { node: Detail }): VNode {
  const [setting, setSetting] = useState<string>();
  const [removing, setRemoving] = useState<string>();
  const add = isOwner.value && (() => setSetting(""));
  useKeys({ n: add });
  const tools = add && (
    <Button icon={KeyRound} hint="N" onClick={add}>
      Set a secret
    </Button>
  );
  return (
    <Part title="Variables" tools={tools}>
      {node.variables.length === 0 ? (
        <p class="muted">None yet.</p>
      ) : (
        <ul class="card list variables">
          {node.variables.map(({ name, value }) => (
            <li key={name}>
              <code>{name}</code>
              <div class="row">
                {value === undefined ? (
                  <>
                    <span class="muted" aria-hidden>
                      ••••••••
                    </span>
                    <span class="badge info">Secret</span>
                  </>
                ) : (
                  <code class="muted">{value}</code>
                )}
                {add && (
                  <div class="tools">
                    {value === undefined && (
                      <Button icon={Pencil} label={`Replace ${name}`} tone="quiet" onClick={() => setSetting(name)} />
                    )}
                    <Button icon={Trash2} label={`Remove ${name}`} tone="quiet" onClick={() => setRemoving(name)} />
                  </div>
                )}
              </div>
            </li>
          ))}
        </ul>
      )}
      {setting !== undefined && <SecretDialog env={node.name} name={setting} onClose={() => setSetting(undefined)} />}
      {removing && <RemoveDialog node={node} name={removing} onClose={() => setRemoving(undefined)} />}
    </Part>
  );
}
