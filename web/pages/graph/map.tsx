import { Maximize, Minus, Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { report } from "../../lib/acts.ts";
import { atLeast, count, hueOf } from "../../lib/format.ts";
import { theme } from "../../lib/theme.ts";
import { Button } from "../../ui/button.tsx";
import type { Canvas } from "./canvas.ts";
import type { Drawing } from "./model.ts";

interface Props {
  data?: Drawing;
  /** What a node stands for. */
  noun?: string;
  absent: Set<string>;
  chosen?: string;
  /** Names what the person asked for. The view is fitted anew only when this changes, never for a live update. */
  asked?: string;
  onTap(id: string): void;
}

export function MapView({ data, noun = "entity", absent, chosen, asked, onTap }: Props): VNode {
  const container = useRef<HTMLDivElement>(null);
  const [canvas, setCanvas] = useState<Canvas>();
  const tap = useRef(onTap);
  tap.current = onTap;
  const fitted = useRef(asked);

  useLayoutEffect(() => {
    let made: Canvas | undefined;
    import("./canvas.ts").then(({ Canvas }) => {
      if (!container.current) return;
      made = new Canvas(container.current, (id) => tap.current(id));
      setCanvas(made);
    }, report);
    return () => made?.destroy();
  }, []);
  useLayoutEffect(() => {
    if (!data || !canvas) return;
    canvas.show(data, { refit: fitted.current !== asked });
    fitted.current = asked;
  }, [canvas, data]);
  useLayoutEffect(() => canvas?.mark(absent, chosen), [canvas, absent, chosen]);
  useEffect(() => canvas?.restyle(), [theme.value]);

  const label =
    canvas && data && `Map of ${count(data.nodes.length, noun)} and ${count(data.links.length - absent.size, "link")}`;
  return (
    <div class="map">
      <div ref={container} class="canvas" role="img" aria-label={label ?? "Loading the map"} />
      <div class="zoom">
        <Button icon={Plus} label="Zoom in" repeats onClick={() => canvas?.zoom(1.3)} />
        <Button icon={Minus} label="Zoom out" repeats onClick={() => canvas?.zoom(1 / 1.3)} />
        <Button icon={Maximize} label="Fit to view" onClick={() => canvas?.fit()} />
      </div>
    </div>
  );
}

interface ListProps {
  nodes: Drawing["nodes"];
  chosen?: string;
  onChoose(id: string): void;
}

/** The map's nodes for the keyboard and for screen readers. */
export function NodeList({ nodes, chosen, onChoose }: ListProps): VNode {
  return (
    <>
      <h2 class="eyebrow">On the map</h2>
      <ul aria-label="On the map">
        {nodes.map(({ id, name, type, links }) => (
          <li key={id}>
            <button type="button" aria-pressed={id === chosen} onClick={() => onChoose(id)}>
              <span class={type ? `type hue-${hueOf(type)}` : "type"} title={type} />
              <span class="name">{name}</span>
              <span class="muted">{atLeast(links)}</span>
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
