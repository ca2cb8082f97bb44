import type { VNode } from "preact";
import { act } from "../../lib/acts.ts";
import { call } from "../../lib/api.ts";
import { usePages } from "../../lib/query.ts";
import { isOwner } from "../../lib/session.ts";
import { Button } from "../../ui/button.tsx";
import { Empty, Listed } from "../../ui/states.tsx";
import { TITLES } from "./fixes.ts";
import { Subjects } from "./row.tsx";

export function Dismissed(): VNode {
  return (
    <Listed
      pages={usePages("tidy", { dismissed: true })}
      items={(page) => page.findings}
      empty={<Empty title="Nothing is dismissed">A finding that you dismiss as a false alarm is listed here.</Empty>}
    >
      {(findings) => (
        <ul class="card list" aria-label="Dismissed">
          {findings.map((finding) => (
            <li key={finding.id} class="finding">
              <div>
                <p class="muted">Dismissed from “{TITLES[finding.kind]}”</p>
                <Subjects finding={finding} />
              </div>
              {isOwner.value && (
                <div class="answers">
                  <Button onClick={() => act("Dismissal taken back", call("undismiss", { ids: [finding.id] }))}>
                    Take back
                  </Button>
                </div>
              )}
            </li>
          ))}
        </ul>
      )}
    </Listed>
  );
}
