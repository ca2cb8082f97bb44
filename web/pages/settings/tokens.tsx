import { Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call, type Input } from "../../lib/api.ts";
import { pulse } from "../../lib/live.ts";
import { useQuery } from "../../lib/query.ts";
import { Snippet } from "../../ui/bits.tsx";
import { Button, Segments } from "../../ui/button.tsx";
import { Field, FormDialog, type Values } from "../../ui/dialog.tsx";
import { Loaded } from "../../ui/states.tsx";
import { AccessList } from "./access-list.tsx";
import { Setting } from "./setting.tsx";

type Role = Input<"tokenCreate">["role"];

const ROLES: Record<Role, string> = {
  reader: "Can search and read.",
  agent: "Can also write, under the project’s policy.",
  owner: "Can also review, erase, and manage projects and tokens.",
};

function NewToken({
  first,
  onMade,
  onClose,
}: {
  first: boolean;
  onMade(secret: string): void;
  onClose(): void;
}): VNode {
  const [role, setRole] = useState<Role>("agent");
  const open = pulse.value?.project ?? "";
  async function create(value: Values): Promise<void> {
    const made = await call("tokenCreate", {
      role,
      user: value("user") || undefined,
      projects: value("only") ? [open] : undefined,
    });
    onMade(made.token);
  }
  return (
    <FormDialog title="New token" action="Create" onSubmit={create} onClose={onClose}>
      <Field label="Whom it is for" name="user" placeholder="The name that history will show" />
      <Segments
        label="Role"
        value={role}
        options={(Object.keys(ROLES) as Role[]).map((name) => [name, name])}
        onChange={setRole}
      />
      <p class="muted">{ROLES[role]}</p>
      <label class="inline-field">
        <input type="checkbox" name="only" /> Only for {open}
      </label>
      {first && <p class="notice">Once a token exists, every client that calls over HTTP needs one.</p>}
    </FormDialog>
  );
}

export function Tokens(): VNode {
  const query = useQuery("tokenList", {});
  const [creating, setCreating] = useState(false);
  const [secret, setSecret] = useState<string>();
  const tokens = query.data?.tokens.filter((token) => !token.revokedAt && !token.client) ?? [];
  function made(token: string): void {
    setSecret(token);
    query.refresh();
  }
  return (
    <Setting title="Tokens" about="For clients and people that reach Cairn over HTTP.">
      <Loaded query={query}>
        {() => (
          <AccessList entries={tokens} empty="No tokens are in use." revoke={(id) => call("tokenRevoke", { id })} />
        )}
      </Loaded>
      {secret && (
        <div class="card padded stack">
          <p>
            <strong>Copy the new token now.</strong> It is not shown again.
          </p>
          <Snippet label="the token" text={secret} />
        </div>
      )}
      <div>
        <Button icon={Plus} onClick={() => setCreating(true)}>
          New token
        </Button>
      </div>
      {creating && (
        <NewToken first={query.data?.tokens.length === 0} onMade={made} onClose={() => setCreating(false)} />
      )}
    </Setting>
  );
}
