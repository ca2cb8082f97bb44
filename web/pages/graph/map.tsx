import { Maximize, Minus, Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { report } from "../../lib/acts.ts";
import { count } from "../../lib/format.ts";
import { theme } from "../../lib/theme.ts";
import { Button } from "../../ui/button.tsx";
import type { Canvas } from "./canvas.ts";
import type { Drawing } from "./model.ts";

interface Props {
  data?: Drawing;
  /** What a node stands for. */
  noun?: string;
  chosen?: string;
  /** Names what the person asked for. The view is fitted anew only when this changes, never for a live update. */
  asked?: string;
  /** Names the filters. When they change which nodes there are, all are laid out anew. */
  filtered?: string;
  onTap(id: string): void;
}

export function MapView({ data, noun = "entity", chosen, asked, filtered, onTap }: Props): VNode {
  const container = useRef<HTMLDivElement>(null);
  const [canvas, setCanvas] = useState<Canvas>();
  const tap = useRef(onTap);
  tap.current = onTap;
  const shown = useRef({ asked, filtered });
  const [unnamed, setUnnamed] = useState(0);

  useLayoutEffect(() => {
    let made: Canvas | undefined;
    import("./canvas.ts").then(({ Canvas }) => {
      if (!container.current) return;
      made = new Canvas(container.current, { onTap: (id) => tap.current(id), onUnnamed: setUnnamed });
      setCanvas(made);
    }, report);
    return () => made?.destroy();
  }, []);
  useLayoutEffect(() => {
    if (!data || !canvas) return;
    canvas.show(data, { refit: shown.current.asked !== asked, afresh: shown.current.filtered !== filtered });
    shown.current = { asked, filtered };
  }, [canvas, data]);
  useLayoutEffect(() => canvas?.mark(chosen), [canvas, data, chosen]);
  useEffect(() => canvas?.restyle(), [theme.value]);

  const label = canvas && data && `Map of ${count(data.nodes.length, noun)} and ${count(data.links.length, "link")}`;
  return (
    <div class="map">
      <div ref={container} class="canvas" role="img" aria-label={label ?? "Loading the map"} />
      {unnamed > 0 && <p class="unnamed">Zoom in for {count(unnamed, "more name")}</p>}
      <div class="zoom">
        <Button icon={Plus} label="Zoom in" repeats onClick={() => canvas?.zoom(1.3)} />
        <Button icon={Minus} label="Zoom out" repeats onClick={() => canvas?.zoom(1 / 1.3)} />
        <Button icon={Maximize} label="Fit to view" onClick={() => canvas?.fit()} />
      </div>
    </div>
  );
}
