import type { VNode } from "preact";
import { call } from "../../lib/api.ts";
import { Choice } from "../../ui/choice.tsx";

export type Way = "append" | "replace" | "rename";

export async function isInUse(name: string): Promise<boolean> {
  const [first] = (await call("sources", { prefix: name, limit: 1 })).sources;
  return first?.name === name;
}

export async function freeName(name: string): Promise<string> {
  for (let number = 2; ; number++) if (!(await isInUse(`${name} (${number})`))) return `${name} (${number})`;
}

const WAYS: [way: Way, title: string, about: string][] = [
  ["append", "Add to it", "This text goes after what it says now."],
  ["replace", "Make a new version", "This text takes its place. The old one stays under Versions."],
  ["rename", "Use another name", "This text becomes a new source. The old one does not change."],
];

export function NameInUse({ name, way, onChoose }: { name: string; way?: Way; onChoose(way: Way): void }): VNode {
  return (
    <div>
      <p class="notice" role="status">
        There is already a source named “{name}”.
      </p>
      <fieldset class="card list" aria-label="What to do with this text">
        {WAYS.map(([one, title, about]) => (
          <Choice key={one} type="radio" name="way" title={title} checked={way === one} onChange={() => onChoose(one)}>
            {about}
          </Choice>
        ))}
      </fieldset>
    </div>
  );
}
