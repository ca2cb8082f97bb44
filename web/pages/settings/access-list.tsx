import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { actOrThrow } from "../../lib/acts.ts";
import type { Result } from "../../lib/api.ts";
import { session } from "../../lib/session.ts";
import { When } from "../../ui/bits.tsx";
import { Button } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";

/** A token, or a grant if it has a `client`. */
export type Access = Result<"tokenList">["tokens"][number];

function scopeOf({ projects, me }: Access): string {
  const shared = projects?.filter((name) => !me || name !== "me") ?? ["all projects"];
  return [...(me ? ["private project"] : []), ...shared].join(", ") || "no project";
}

const nameOf = ({ client, user }: Access): string => (client ? `the access of ${client}` : `the token for “${user}”`);
const isInUse = ({ id }: Access): boolean => id === session.value?.id;

/** What tells one of a person's tokens from another. */
function Details({ entry }: { entry: Access }): VNode {
  return (
    <div class="meta">
      {isInUse(entry) && <span class="badge good">You are signed in with this</span>}
      {entry.client && <span>for {entry.user}</span>}
      <span>{entry.role}</span>
      <span>{scopeOf(entry)}</span>
      <When at={entry.createdAt} />
      <span>{entry.id}</span>
    </div>
  );
}

interface Props {
  entries: Access[];
  empty: string;
  revoke(id: string): Promise<object>;
}

export function AccessList({ entries, empty, revoke }: Props): VNode {
  const [revoking, setRevoking] = useState<Access>();
  return (
    <>
      <ul class="card list">
        {entries.map((entry) => (
          <li key={entry.id} class="entry">
            <div>
              <strong>{entry.client ?? entry.user}</strong>
              <Details entry={entry} />
            </div>
            <Button
              tone="quiet"
              label={`Revoke ${nameOf(entry)}, ${entry.role}, ${entry.id}`}
              onClick={() => setRevoking(entry)}
            >
              Revoke…
            </Button>
          </li>
        ))}
        {entries.length === 0 && <li class="entry muted">{empty}</li>}
      </ul>
      {revoking && (
        <FormDialog
          title={`Revoke ${nameOf(revoking)}?`}
          action="Revoke"
          danger
          onSubmit={() => actOrThrow(revoking.client ? "Access revoked" : "Token revoked", revoke(revoking.id))}
          onClose={() => setRevoking(undefined)}
        >
          <Details entry={revoking} />
          <p class="muted">
            {revoking.client
              ? "It stops working at once. What it wrote stays, and it can ask to connect again."
              : "It stops working at once, and for good. So does any app that was approved with it."}
          </p>
          {isInUse(revoking) && (
            <p class="notice">
              Revoking it signs you out. To get back in, you need another token or a sign-in link from the server’s
              terminal.
            </p>
          )}
          {!revoking.client && entries.length === 1 && (
            <p class="notice">
              This is the last token. Clients that call over HTTP stay locked out until there is a new one.
            </p>
          )}
        </FormDialog>
      )}
    </>
  );
}
