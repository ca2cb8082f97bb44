import type { VNode } from "preact";
import { act } from "../../lib/acts.ts";
import { post, type Result } from "../../lib/api.ts";
import { canWrite } from "../../lib/session.ts";
import { When } from "../../ui/bits.tsx";
import { Button } from "../../ui/button.tsx";
import { Statement } from "../../ui/fact.tsx";

type Pair = NonNullable<Result<"inbox">["pairs"]>[number];

const settle = (done: string, edit: object) => () => act(done, post<object>("revise", { edits: [edit] }));

/** Pairs of facts of which the newer may have replaced the older. */
export function Pairs({ pairs }: { pairs: Pair[] }): VNode | null {
  if (pairs.length === 0) return null;
  return (
    <section class="pairs" aria-label="Possible changes">
      <h2 class="eyebrow">Has this changed?</h2>
      <ul class="card list">
        {pairs.map(({ older, newer, replaced, bothTrue }) => (
          <li key={older.id} class="finding">
            <div>
              {[newer, older].map((fact) => (
                <div key={fact.id} class="row">
                  <span class={fact === newer ? "badge info" : "badge"}>{fact === newer ? "Newer" : "Older"}</span>
                  <Statement fact={fact} />
                  <div class="meta">
                    <When at={fact.learnedAt} />
                  </div>
                </div>
              ))}
            </div>
            {canWrite.value && (
              <div class="answers">
                <Button onClick={settle("Ended the older fact", replaced)}>Replaced</Button>
                <Button onClick={settle("Both are true", bothTrue)}>Both are true</Button>
              </div>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
