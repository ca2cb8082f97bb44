import { Clock, TriangleAlert } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count } from "../../lib/format.ts";
import { route, setParams } from "../../lib/route.ts";
import { curve, neighbour, rowsOf } from "./layout.ts";
import { type MapTopic, percent, STATES, StateIcon } from "./state.tsx";

/** More lines than this are a tangle, so then only one topic's are drawn. */
const MAX_LINES = 120;

function describe({ name, status, mastery, isDue, misconceptions }: MapTopic): string {
  const marks = [
    status !== "new" && percent(mastery),
    isDue && "due",
    misconceptions && count(misconceptions, "misconception"),
  ];
  return `${name}: ${[STATES[status][0], ...marks].filter(Boolean).join(", ")}`;
}

/** The browser places the topics, so that names keep their size at any width. The lines are then drawn to fit. */
export function TopicMap({ topics }: { topics: MapTopic[] }): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => rowsOf(topics), [topics]);
  const links = useMemo(() => topics.flatMap(({ requires }, to) => requires.map((from) => ({ from, to }))), [topics]);
  const [curves, setCurves] = useState<string[]>([]);
  // Where a step takes several lines, a link passes behind other topics and seems to be theirs.
  const [wraps, setWraps] = useState(false);
  const [pointed, setPointed] = useState<string>();
  const [focused, setFocused] = useState<string>();
  const indexOf = (name?: string): number => topics.findIndex((topic) => topic.name === name);
  const chipAt = (index?: number): HTMLElement | null | undefined =>
    frame.current?.querySelector<HTMLElement>(`[data-topic="${index}"]`);
  const chosen = indexOf(route.value.params.topic);
  const lit = pointed === undefined ? chosen : indexOf(pointed);
  const tabStop = Math.max(0, focused === undefined ? chosen : indexOf(focused));

  useLayoutEffect(() => {
    const chips = topics.map((_, index) => chipAt(index) as HTMLElement);
    function draw(): void {
      setCurves(links.map(({ from, to }) => curve(chips[from] as HTMLElement, chips[to] as HTMLElement)));
      setWraps(rows.some((row) => new Set(row.map((index) => chips[index]?.offsetTop)).size > 1));
    }
    const observer = new ResizeObserver(draw);
    observer.observe(frame.current as HTMLElement);
    draw();
    return () => observer.disconnect();
  }, [topics]);

  function move(event: KeyboardEvent, from: number): void {
    const next = chipAt(neighbour(rows, from, event.key));
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    next.focus();
  }

  const touches = links.map(({ from, to }) => from === lit || to === lit);
  const near = new Set(links.flatMap(({ from, to }, at) => (touches[at] ? [from, to] : [])));

  function chip(index: number): VNode {
    const topic = topics[index] as MapTopic;
    return (
      <button
        key={topic.name}
        type="button"
        class={`topic is-${topic.status} ${near.has(index) ? "near" : ""}`}
        style={{ "--mastery": percent(topic.mastery) }}
        data-topic={index}
        title={describe(topic)}
        aria-label={describe(topic)}
        aria-current={index === chosen}
        tabIndex={index === tabStop ? 0 : -1}
        onClick={() => setParams({ topic: topic.name })}
        onKeyDown={(event) => move(event, index)}
        onPointerEnter={() => setPointed(topic.name)}
        onPointerLeave={() => setPointed(undefined)}
        onFocus={() => {
          setFocused(topic.name);
          setPointed(topic.name);
        }}
        onBlur={() => setPointed(undefined)}
      >
        <StateIcon state={topic.status} />
        <span>{topic.name}</span>
        {topic.isDue && <Clock size={13} aria-hidden />}
        {topic.misconceptions > 0 && <TriangleAlert size={13} aria-hidden />}
      </button>
    );
  }

  return (
    <div ref={frame} class={`topic-map ${links.length > MAX_LINES ? "dense" : ""}`}>
      {links.length <= MAX_LINES && !wraps && (
        <svg class="lines" aria-hidden="true">
          <path d={curves.join("")} />
        </svg>
      )}
      <svg class="lines lit" aria-hidden="true">
        <path d={curves.filter((_, at) => touches[at]).join("")} />
      </svg>
      {rows.map((row, at) => (
        <fieldset key={at} aria-label={`Step ${at + 1}`}>
          <span class="step" aria-hidden>
            {at + 1}
          </span>
          <div>{row.map(chip)}</div>
        </fieldset>
      ))}
    </div>
  );
}
