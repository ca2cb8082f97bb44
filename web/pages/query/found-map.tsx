import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { count, number } from "../../lib/format.ts";
import { href } from "../../lib/route.ts";
import { TypeMark } from "../../ui/bits.tsx";
import { Notices } from "../../ui/states.tsx";
import { Legend } from "../graph/legend.tsx";
import { MapView } from "../graph/map.tsx";
import { NodeList } from "../graph/node-list.tsx";
import type { Found } from "./found.ts";

export function FoundMap({ found }: { found: Found }): VNode {
  const [chosenId, setChosen] = useState<string>();
  const chosen = found.nodes.find(({ id }) => id === chosenId);
  const asked = useMemo(() => found.nodes.map(({ id }) => id).join(), [found]);
  const cut = `The first ${number(found.nodes.length)} of ${count(found.total, "node")} are drawn. The table has them all.`;
  return (
    <>
      {found.total > found.nodes.length && <Notices notices={[cut]} />}
      <div class="card graph">
        <div class="stage">
          <Legend relations={found.relations} />
          <MapView key={asked} data={found} noun="node" chosen={chosen?.id} onTap={setChosen} />
        </div>
        <div class="panel">
          {chosen && (
            <section class="chosen stack" aria-label="Selected node">
              <div>
                {chosen.type && <TypeMark type={chosen.type} />}
                {chosen.entity ? <h2>{chosen.name}</h2> : <p>{chosen.name}</p>}
                {found.figures?.values.has(chosen.id) && (
                  <div class="meta">
                    {found.figures.title}: {found.figures.values.get(chosen.id)}
                  </div>
                )}
              </div>
              {chosen.entity && (
                <div class="row">
                  <a class="button" href={href("entity", { name: chosen.name })}>
                    Open
                  </a>
                  <a class="button" href={href("graph", { name: chosen.name })}>
                    Explore
                  </a>
                </div>
              )}
            </section>
          )}
          <NodeList drawing={found} chosen={chosen} figures={found.figures} onChoose={setChosen} />
        </div>
      </div>
    </>
  );
}
