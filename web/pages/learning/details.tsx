import { Flag, X } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Result } from "../../lib/api.ts";
import { capital, number, worldDate } from "../../lib/format.ts";
import { useKeys } from "../../lib/keys.ts";
import { useQuery } from "../../lib/query.ts";
import { href, route, setParams } from "../../lib/route.ts";
import { When } from "../../ui/bits.tsx";
import { Button } from "../../ui/button.tsx";
import { Loaded, Notices } from "../../ui/states.tsx";
import { choose } from "./choices.ts";
import { percent, STATES, StateIcon, StateMark, TopicButton } from "./state.tsx";

type Detail = Result<"topic">;

export function TopicList({ title, topics }: { title: string; topics: Detail["requires"] }): VNode | null {
  if (topics.length === 0) return null;
  return (
    <div>
      <h3 class="eyebrow">{title}</h3>
      <ol class="plain" aria-label={title}>
        {topics.map(({ name, status }) => (
          <li key={name} class="state-mark">
            <StateIcon state={status} />
            <TopicButton name={name} />
            <span class="unseen">{STATES[status][0]}</span>
          </li>
        ))}
      </ol>
    </div>
  );
}

function Figures({ mastery, dimensions, chanceOfRecall, due, isDue, reviews }: Detail): VNode {
  const figures = [
    ["Mastery", percent(mastery)],
    ...Object.entries(dimensions).flatMap(([name, share]) => (share > 0 ? [[capital(name), percent(share)]] : [])),
    ["Chance of recall today", chanceOfRecall === undefined ? "Not reviewed" : percent(chanceOfRecall)],
    [isDue ? "Due since" : "Next review", due ? worldDate(due) : "None"],
    ["Reviews", number(reviews)],
  ];
  return (
    <dl class="figures">
      {figures.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function History({ misunderstood, log }: Detail): VNode {
  return (
    <>
      {misunderstood.length > 0 && (
        <div>
          <h3 class="eyebrow">Misconceptions</h3>
          <ul class="plain">
            {misunderstood.map(({ text, resolved }, at) => (
              <li key={at}>
                <span class={`badge ${resolved ? "good" : "bad"}`}>{resolved ? "Resolved" : "Open"}</span> {text}
              </li>
            ))}
          </ul>
        </div>
      )}
      {log.length > 0 && (
        <div>
          <h3 class="eyebrow">Latest reviews</h3>
          <ol class="plain">
            {log.map((entry, at) => (
              <li key={at}>
                <div class="meta">
                  <When at={entry.at} />
                  {entry.rating && <strong>{capital(entry.rating)}</strong>}
                  <span>
                    {percent(entry.masteryBefore)} to {percent(entry.masteryAfter)}
                  </span>
                </div>
                {entry.notes}
              </li>
            ))}
          </ol>
        </div>
      )}
    </>
  );
}

export function Details({ name }: { name: string }): VNode {
  const { student, goal } = route.value.params;
  const query = useQuery("topic", { name, student });
  const sheet = useRef<HTMLElement>(null);
  const opener = useRef<Element | null>(null);
  useLayoutEffect(() => {
    const active = document.activeElement;
    if (active !== document.body && !sheet.current?.contains(active)) opener.current = active;
    sheet.current?.focus({ preventScroll: true });
    sheet.current?.scrollTo(0, 0);
  }, [name]);
  // From the plan, the place of the details may be out of sight.
  useLayoutEffect(() => {
    sheet.current?.querySelector(".figures")?.scrollIntoView({ block: "nearest" });
  }, [query.data?.name]);
  function close(): void {
    setParams({ topic: undefined });
    (opener.current as HTMLElement | null)?.focus();
  }
  useKeys({ Escape: close, g: () => choose({ goal: name }) });

  return (
    <section ref={sheet} class="card padded stack topic-details" aria-label="Topic" tabIndex={-1}>
      <header>
        <h2>{name}</h2>
        <Button icon={X} label="Close" tone="quiet" onClick={close} />
      </header>
      <Loaded query={query}>
        {(topic) => (
          <>
            <div class="meta">
              <StateMark state={topic.status} />
              {topic.domain && <span>{topic.domain}</span>}
            </div>
            <Figures {...topic} />
            <div class="row">
              <Button icon={Flag} hint="G" disabled={goal === name} onClick={() => choose({ goal: name })}>
                Set as goal
              </Button>
              <a class="button" href={href("entity", { name: topic.name })}>
                Open
              </a>
            </div>
            {topic.description && <p>{topic.description}</p>}
            <History {...topic} />
            <TopicList title="Needs" topics={topic.requires} />
            <TopicList title="Leads to" topics={topic.leadsTo} />
            <Notices notices={topic.notices} />
          </>
        )}
      </Loaded>
    </section>
  );
}
