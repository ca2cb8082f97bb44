import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { report } from "../../lib/acts.ts";
import { call } from "../../lib/api.ts";
import { number } from "../../lib/format.ts";
import { useDebounced, useQuery } from "../../lib/query.ts";
import { setParams } from "../../lib/route.ts";
import { Button } from "../../ui/button.tsx";
import { choose } from "./choices.ts";

function Matches({ words, onPick }: { words: string; onPick(name: string): void }): VNode | null {
  const found = useQuery("topicSearch", { query: useDebounced(words) }).data;
  if (!found) return null;
  const more = found.total - found.names.length;
  return (
    <ul class="goal-matches" aria-label="Matching topics">
      {found.names.map((name) => (
        <li key={name}>
          <Button onClick={() => onPick(name)}>{name}</Button>
        </li>
      ))}
      {found.total === 0 && <li class="muted">No topic has these words in its name.</li>}
      {more > 0 && <li class="muted">and {number(more)} more</li>}
    </ul>
  );
}

/** Finds a goal by any words of its name. Only a topic that exists can be chosen. */
export function GoalField({ goal = "" }: { goal?: string }): VNode {
  const [typed, setTyped] = useState(goal);
  const words = typed.trim();
  function pick(name: string): void {
    setTyped(name);
    choose({ goal: name });
    setParams({ topic: undefined, plan: undefined });
  }
  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (!words) return pick("");
    const { exact, names } = await call("topicSearch", { query: words });
    const meant = exact ?? (names.length === 1 ? names[0] : undefined);
    if (meant) pick(meant);
  }
  return (
    <>
      <form class="goal-field row" onSubmit={(event) => submit(event).catch(report)}>
        <label class="inline-field">
          Goal
          <input
            value={typed}
            placeholder="Any word of a topic"
            autocomplete="off"
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        <Button submit>Show path</Button>
      </form>
      {words && words !== goal && <Matches words={words} onPick={pick} />}
    </>
  );
}
