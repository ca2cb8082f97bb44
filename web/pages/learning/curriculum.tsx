import { Clock, TriangleAlert, X } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { toast } from "../../lib/acts.ts";
import type { Result } from "../../lib/api.ts";
import { count, number } from "../../lib/format.ts";
import { useKeys } from "../../lib/keys.ts";
import { useQuery } from "../../lib/query.ts";
import { route, setParams } from "../../lib/route.ts";
import { Button, Segments, Select } from "../../ui/button.tsx";
import { Loaded, Notices } from "../../ui/states.tsx";
import { choose } from "./choices.ts";
import { Details, TopicList } from "./details.tsx";
import { GoalField } from "./goal-field.tsx";
import { TopicMap } from "./map.tsx";
import { STATES, type State, StateMark } from "./state.tsx";
import { TopicTable } from "./table.tsx";

type Drawn = Result<"topicMap">;

function Legend({ topics }: Drawn): VNode {
  return (
    <ul class="meta legend" aria-label="Legend">
      {(Object.keys(STATES) as State[]).map((state) => (
        <li key={state}>
          <StateMark state={state} /> {number(topics.filter((topic) => topic.status === state).length)}
        </li>
      ))}
      <li class="state-mark">
        <Clock size={13} aria-hidden /> Due
      </li>
      <li class="state-mark">
        <TriangleAlert size={13} aria-hidden /> Misconception
      </li>
    </ul>
  );
}

function Path({ goal, topics, total, left = 0 }: Drawn): VNode {
  const gaps = topics.filter(({ status }) => status !== "mastered");
  return (
    <section class="card padded stack goal-path" aria-label="Path">
      <h2>Path to {goal}</h2>
      <p class="muted">
        {number(left)} of {count(total, "topic")} left to learn or refresh.
      </p>
      <TopicList title="In this order" topics={gaps} />
    </section>
  );
}

export function Curriculum({ domains }: { domains: string[] }): VNode {
  const { student, goal, domain = "", topic, view = "" } = route.value.params;
  const query = useQuery("topicMap", { student, goal, domain: (!goal && domain) || undefined });
  const path = query.data?.goal ? query.data : undefined;
  const isGone = !query.loading && query.failure?.code === "unknown_topic";
  useLayoutEffect(() => {
    if (!isGone) return;
    toast.value = { message: `The goal is cleared, as there is no topic named “${goal}”.` };
    choose({ goal: undefined });
  }, [isGone]);
  useKeys({ l: () => setParams({ view: view ? undefined : "list" }) });
  const choices = [...new Set(["", ...domains, domain])].map((name): [string, string] => [name, name || "Any domain"]);
  return (
    <section aria-label="Prerequisites">
      <div class="section-head">
        <h2>Prerequisites</h2>
        <Segments
          label="View"
          value={view}
          options={[
            ["", "Map"],
            ["list", "List"],
          ]}
          onChange={(next) => setParams({ view: next })}
        />
      </div>
      <div class="toolbar">
        <GoalField key={goal} goal={goal} />
        {goal ? (
          <Button icon={X} tone="quiet" onClick={() => choose({ goal: undefined })}>
            Clear goal
          </Button>
        ) : (
          (domains.length > 1 || domain) && (
            <Select label="Domain" value={domain} options={choices} onChange={(next) => setParams({ domain: next })} />
          )
        )}
      </div>
      <Notices notices={query.data?.notices} />
      <div class="curriculum">
        <Loaded query={query}>
          {(drawn) => (
            <div class="card">
              <Legend {...drawn} />
              {view ? <TopicTable topics={drawn.topics} /> : <TopicMap topics={drawn.topics} />}
            </div>
          )}
        </Loaded>
        <div class="beside">
          {topic && <Details name={topic} />}
          {path && <Path {...path} />}
          {!topic && !path && (
            <p class="muted">
              Each topic lies below all that it needs. Point at one for its links, or choose it for its details.
            </p>
          )}
        </div>
      </div>
    </section>
  );
}
