import type { VNode } from "preact";
import type { Result } from "../../lib/api.ts";
import { count } from "../../lib/format.ts";
import { usePages } from "../../lib/query.ts";
import { route, setParams } from "../../lib/route.ts";
import { Button, Select } from "../../ui/button.tsx";
import { Loaded, More } from "../../ui/states.tsx";
import { TopicButton } from "./state.tsx";
import { wordedNote, wordedReason } from "./wording.ts";

type Studied = Result<"study">;

const KINDS = { review: ["Review", "warn"], gap: ["Gap", "bad"], new: ["New", "info"] };
const MINUTES = ["15", "30", "60", "120"];

function Step({ topic, kind, minutes, reason, misconceptions = [] }: Studied["steps"][number]): VNode {
  return (
    <li>
      <TopicButton name={topic} />
      <span class={`badge ${KINDS[kind][1]}`}>
        {KINDS[kind][0]}, {minutes} min
      </span>
      <span class="meta">{wordedReason(reason)}</span>
      {misconceptions.map((text, at) => (
        <span key={at} class="meta">
          <span class="badge bad">Misconception</span> {text}
        </span>
      ))}
    </li>
  );
}

function Outside({ goal, outside }: Studied): VNode | null {
  if (!outside) return null;
  const what = [
    outside.due > 0 && count(outside.due, "due review"),
    outside.misconceived > 0 && `${count(outside.misconceived, "topic")} with a misconception`,
  ];
  return (
    <div class="notice outside">
      <p>
        Left out, as not {goal ? "on the way to the goal" : "in this domain"}: {what.filter(Boolean).join(" and ")},
        starting with {outside.topics.join(", ")}.
      </p>
      <Button onClick={() => setParams({ plan: "all" })}>Plan for all topics</Button>
    </div>
  );
}

export function Plan(): VNode {
  const { student, goal, domain, plan, minutes = "30" } = route.value.params;
  const narrowed = goal ? { goal } : domain ? { domain } : undefined;
  const pages = usePages("study", { student, minutes: Number(minutes), ...(plan !== "all" && narrowed) });
  return (
    <section class="card padded study-plan" aria-label="Today’s plan">
      <div class="section-head">
        <h2>Today’s plan</h2>
        <Select
          label="Time to study"
          value={minutes}
          options={[...new Set([...MINUTES, minutes])].map((time) => [time, count(Number(time), "minute")])}
          onChange={(next) => setParams({ minutes: next })}
        />
      </div>
      <Loaded query={pages}>
        {(all) => (
          <>
            {all[0].goal && <p class="meta">Towards {all[0].goal}</p>}
            {plan === "all" && narrowed && (
              <p class="meta">
                For all topics.
                <Button tone="quiet" onClick={() => setParams({ plan: undefined })}>
                  Keep to the {goal ? "goal" : "domain"}
                </Button>
              </p>
            )}
            <ol class="list">
              {all
                .flatMap((page) => page.steps)
                .map((step) => (
                  <Step key={step.topic} {...step} />
                ))}
            </ol>
            <p class="meta">{wordedNote(all.at(-1)?.note)}</p>
            <Outside {...all[0]} />
          </>
        )}
      </Loaded>
      <More pages={pages} />
    </section>
  );
}
