import type { VNode } from "preact";
import { act } from "../../lib/acts.ts";
import { call } from "../../lib/api.ts";
import { isOwner } from "../../lib/session.ts";
import { Segments } from "../../ui/button.tsx";
import type { Overview } from "./state.tsx";

type Name = Overview["scheduler"];

const SCHEDULERS = { fsrs: "FSRS", sm2: "SM-2" };

export function Scheduler({ scheduler }: { scheduler: Name }): VNode {
  function switchTo(next: Name): void {
    if (next === scheduler) return;
    act(`Reviews are now scheduled by ${SCHEDULERS[next]}`, call("scheduler", { name: next }));
  }
  return (
    <div class="scheduler">
      <fieldset class="inline-field" disabled={!isOwner.value}>
        <span aria-hidden>Scheduler</span>
        <Segments
          label="Scheduler"
          value={scheduler}
          options={Object.entries(SCHEDULERS) as [Name, string][]}
          onChange={switchTo}
        />
      </fieldset>
      <p class="meta">
        FSRS sets a review for when a topic is about to be forgotten. SM-2, the older method, lengthens the wait after
        each pass. Switching reschedules every student’s reviews.
      </p>
    </div>
  );
}
