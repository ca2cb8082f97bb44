import type { ComponentChildren, VNode } from "preact";
import { act } from "../lib/acts.ts";
import { post, type Result } from "../lib/api.ts";
import { capital } from "../lib/format.ts";
import { canWrite } from "../lib/session.ts";
import { asShown } from "../lib/shown.ts";
import { When } from "./bits.tsx";
import { Button } from "./button.tsx";
import { Marks, Statement } from "./fact.tsx";
import { ProtectedBadge } from "./protected-badge.tsx";

type Pair = Result<"pairs">["pairs"][number];

const settle = (done: string, facts: Pair["older"][], edit: object) => () =>
  act(
    done,
    asShown(facts, () => post<object>("revise", { edits: [edit] })),
  );

/** Pairs of facts of which the newer may have replaced the older. The children go beside the heading. */
export function PairList({ pairs, children }: { pairs: Pair[]; children?: ComponentChildren }): VNode {
  return (
    <section class="pairs" aria-label="Possible changes">
      <div class="section-head">
        <h2>Has this changed?</h2>
        {children}
      </div>
      <ul class="card list">
        {pairs.map(({ older, newer, replaced, bothTrue }) => (
          <li key={`${older.id} ${newer.id}`} class="finding">
            <div>
              {[newer, older].map((fact) => (
                <div key={fact.id} class="row">
                  <span class={fact === newer ? "badge info" : "badge"}>{fact === newer ? "Newer" : "Older"}</span>
                  <Statement fact={fact} />
                  <div class="meta">
                    {fact.standing !== "unreviewed" && <span class="badge good">{capital(fact.standing)}</span>}
                    {fact === older && <ProtectedBadge act="“Replaced”" facts={[older]} />}
                    <Marks fact={fact} />
                    <span>
                      {fact.writer}, <When at={fact.learnedAt} />
                    </span>
                  </div>
                </div>
              ))}
            </div>
            {canWrite.value && (
              <div class="answers">
                <Button onClick={settle("Ended the older fact", [older, newer], replaced)}>Replaced</Button>
                <Button onClick={settle("Both are true", [older, newer], bothTrue)}>Both are true</Button>
              </div>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
