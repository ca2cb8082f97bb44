import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { act } from "../../lib/acts.ts";
import { call } from "../../lib/api.ts";
import { pulse, wrote } from "../../lib/live.ts";
import { usePages } from "../../lib/query.ts";
import { isOwner } from "../../lib/session.ts";
import { Button } from "../../ui/button.tsx";
import { Choice } from "../../ui/choice.tsx";
import { EraseButton, erasableFact } from "../../ui/erase/offers.tsx";
import { Statement } from "../../ui/fact.tsx";
import { Loaded, More } from "../../ui/states.tsx";
import { Setting } from "./setting.tsx";

const POLICIES = [
  ["open", "Open", "Facts apply at once, and wait in the inbox for you to check."],
  ["gated", "Gated", "Facts are proposals. No agent reads one until you keep it."],
  ["readonly", "Read-only", "Agents can recall, and their writes are refused."],
] as const;

export function Policy(): VNode {
  const [asked, setAsked] = useState<string>();
  async function choose([name, title]: (typeof POLICIES)[number]): Promise<void> {
    const before = POLICIES.find(([policy]) => policy === (asked ?? pulse.peek()?.policy))?.[0];
    setAsked(name);
    await act(`The policy is now ${title.toLowerCase()}`, call("policy", { name }), {
      reverse: (project) => call("policy", { name: before, project }),
    });
    await wrote();
    // A later choice may be under way by now.
    setAsked((latest) => (latest === name ? undefined : latest));
  }
  return (
    <Setting title="Policy" about="What becomes of an agent’s writes to this project.">
      <fieldset class="card" aria-label="Write policy" disabled={!isOwner.value}>
        {POLICIES.map((policy) => (
          <Choice
            key={policy[0]}
            type="radio"
            name="policy"
            title={policy[1]}
            checked={(asked ?? pulse.value?.policy) === policy[0]}
            onChange={() => choose(policy)}
          >
            {policy[2]}
          </Choice>
        ))}
      </fieldset>
    </Setting>
  );
}

export function Rejections(): VNode {
  const pages = usePages("rejections", { limit: 10 });
  const rejections = pages.data?.flatMap((page) => page.rejections) ?? [];
  return (
    <Setting title="Rejections" about="Agents may not write these again. Lift one to allow it.">
      <Loaded query={pages}>
        {() => (
          <ul class="card list">
            {rejections.map((rejection) => (
              <li key={rejection.id} class="entry">
                <div>
                  <Statement fact={rejection} />
                  <div class="meta">{rejection.reason}</div>
                </div>
                <Button tone="quiet" onClick={() => act("Rejection lifted", call("unreject", { ids: [rejection.id] }))}>
                  Lift
                </Button>
                <EraseButton record={erasableFact(rejection, "this rejection")} />
              </li>
            ))}
            {rejections.length === 0 && <li class="entry muted">Nothing has been rejected.</li>}
          </ul>
        )}
      </Loaded>
      <More pages={pages} />
    </Setting>
  );
}
