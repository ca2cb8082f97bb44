import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { act } from "../../lib/acts.ts";
import type { Result } from "../../lib/api.ts";
import { When } from "../../ui/bits.tsx";
import { Button } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";

/** A token, or a grant if it has a `client`. */
export type Access = Result<"tokenList">["tokens"][number];

function scopeOf({ projects, me }: Access): string {
  const shared = projects?.filter((name) => !me || name !== "me") ?? ["all projects"];
  return [...(me ? ["private project"] : []), ...shared].join(", ") || "no project";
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
              <div class="meta">
                {entry.client && <span>for {entry.user}</span>}
                <span>{entry.role}</span>
                <span>{scopeOf(entry)}</span>
                <When at={entry.createdAt} />
              </div>
            </div>
            <Button tone="quiet" onClick={() => setRevoking(entry)}>
              Revoke…
            </Button>
          </li>
        ))}
        {entries.length === 0 && <li class="entry muted">{empty}</li>}
      </ul>
      {revoking && (
        <FormDialog
          title={revoking.client ? `Revoke the access of ${revoking.client}?` : `Revoke the token of ${revoking.user}?`}
          action="Revoke"
          danger
          onSubmit={() => act(revoking.client ? "Access revoked" : "Token revoked", revoke(revoking.id))}
          onClose={() => setRevoking(undefined)}
        >
          <p class="muted">
            {revoking.client
              ? "It stops working at once. What it wrote stays, and it can ask to connect again."
              : "It stops working at once, and for good. So does any app that was approved with it."}
          </p>
        </FormDialog>
      )}
    </>
  );
}
