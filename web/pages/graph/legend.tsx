import type { VNode } from "preact";
import { words } from "../../lib/format.ts";
import { type Drawing, lineOf } from "./model.ts";

export function Line({ drawing, relation }: { drawing: Pick<Drawing, "relations">; relation: string }): VNode {
  const { hue, stroke } = lineOf(drawing, relation);
  return <span class={`line-mark hue-${hue} ${stroke}`} />;
}

interface Props {
  relations: string[];
  /** Makes the legend a filter. With none picked, all are shown. */
  filter?: { picked: string[]; onChange(picked: string[]): void };
}

/** Which line stands for which relation. */
export function Legend({ relations, filter }: Props): VNode | null {
  const picked = filter?.picked ?? [];
  const all = [...new Set([...relations, ...picked])];
  if (all.length === 0) return null;
  const toggled = (relation: string): string[] =>
    picked.includes(relation) ? picked.filter((other) => other !== relation) : [...picked, relation];
  return (
    <fieldset class={`relation-legend ${picked.length > 0 ? "filtering" : ""}`} aria-label="Relations">
      {filter && (
        <button type="button" aria-pressed={picked.length === 0} onClick={() => filter.onChange([])}>
          All relations
        </button>
      )}
      {all.map((relation) => {
        const entry = [<Line key="line" drawing={{ relations: all }} relation={relation} />, words(relation)];
        return filter ? (
          <button
            key={relation}
            type="button"
            aria-pressed={picked.includes(relation)}
            onClick={() => filter.onChange(toggled(relation))}
          >
            {entry}
          </button>
        ) : (
          <span key={relation}>{entry}</span>
        );
      })}
    </fieldset>
  );
}
