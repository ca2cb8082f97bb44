import { Highlighter } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Result } from "../../lib/api.ts";
import { worldDate } from "../../lib/format.ts";
import { Button } from "../../ui/button.tsx";
import { EraseButton } from "../../ui/erase/offers.tsx";
import { Marks, Statement, sentence } from "../../ui/fact.tsx";
import { LayoutNote } from "../../ui/layout-note.tsx";
import { SourceText } from "../../ui/source-text.tsx";

type Passage = Result<"source">["passages"][number];

/** The text, with what facts quote marked and what recall hides struck out. Spans may overlap. */
function marked({ text, facts, masked }: Passage, chosen: string | undefined): VNode[] {
  const cuts = [...new Set([0, ...[...facts, ...masked].flatMap(({ start, end }) => [start, end])])].sort(
    (a, b) => a - b,
  );
  return cuts.map((from, index) => {
    const piece = <SourceText key={from} text={text.slice(from, cuts[index + 1])} />;
    const covers = ({ start, end }: { start: number; end: number }): boolean => start <= from && from < end;
    if (masked.some(covers)) {
      return (
        <s key={from} title="Hidden from agents">
          {piece}
        </s>
      );
    }
    const quoting = facts.filter(covers);
    if (quoting.length === 0) return piece;
    return (
      <mark
        key={from}
        class={quoting.some(({ id }) => id === chosen) ? "chosen" : ""}
        title={quoting.map(sentence).join("\n")}
      >
        {piece}
      </mark>
    );
  });
}

interface Props {
  passage: Passage;
  /** The page was opened to show this passage. */
  sought: boolean;
  /** The fact whose words stand out from the other marks. */
  chosen?: string;
  onChoose(fact: string | undefined): void;
}

export function PassageRow({ passage, sought, chosen, onChoose }: Props): VNode {
  const { speaker, date, facts, masked } = passage;
  const row = useRef<HTMLLIElement>(null);
  const [hovered, setHovered] = useState<string>();
  useEffect(() => {
    if (sought) (row.current?.querySelector(".chosen") ?? row.current)?.scrollIntoView({ block: "center" });
  }, [sought]);
  return (
    <li id={passage.id} class="passage" ref={row}>
      <div>
        <div class="meta">
          {speaker && <strong>{speaker}</strong>}
          <LayoutNote of={passage} />
          {date && <span>{worldDate(date)}</span>}
          {masked.length > 0 && <span>Struck words are hidden from agents</span>}
          <EraseButton
            record={{ what: "this passage", shown: passage.text, text: passage.text, target: { ids: [passage.id] } }}
          />
        </div>
        <p class="passage-text">{marked(passage, hovered ?? chosen)}</p>
      </div>
      <ul class="drawn">
        {facts.map((fact) => (
          <li
            key={`${fact.id} ${fact.start}`}
            aria-current={fact.id === chosen}
            onPointerMove={() => setHovered(fact.id)}
            onPointerLeave={() => setHovered(undefined)}
          >
            <div>
              <Statement fact={fact} />
              <div class="meta">
                <span>{fact.writer}</span>
                <Marks fact={fact} />
              </div>
            </div>
            <Button
              icon={Highlighter}
              label={`Show the words for ${sentence(fact)}`}
              tone="quiet"
              pressed={fact.id === chosen}
              onClick={() => onChoose(fact.id === chosen ? undefined : fact.id)}
            />
          </li>
        ))}
      </ul>
    </li>
  );
}
