import { X } from "lucide-preact";
import type { VNode } from "preact";
import { today } from "../../lib/days.ts";
import { amount, count, number, worldDate } from "../../lib/format.ts";
import { useQuery } from "../../lib/query.ts";
import { go, href, route } from "../../lib/route.ts";
import { TypeMark } from "../../ui/bits.tsx";
import { Button } from "../../ui/button.tsx";
import { LabelFilters } from "../../ui/search-box.tsx";
import { Empty, PageHead, Problem } from "../../ui/states.tsx";
import { DayBar } from "./day-bar.tsx";
import { ANY_TIME, exploration, listParam, OPENING_SIZES, startAt, step, useMap } from "./exploration.ts";
import { Legend } from "./legend.tsx";
import { MapView } from "./map.tsx";
import { linksAt, type MapData } from "./model.ts";
import { NodeList } from "./node-list.tsx";
import { StartField, UnknownStart } from "./start.tsx";

function Chosen({ node, data }: { node: MapData["nodes"][number]; data: MapData }): VNode {
  const { name, asOf = today() } = exploration();
  const { degree, matching } = data.expanded.get(node.id) ?? {};
  const when = asOf === ANY_TIME ? "at any time" : `on ${worldDate(asOf)}`;
  const hidden = (degree ?? 0) - (matching?.count ?? 0);
  return (
    <section class="chosen stack" aria-label="Selected entity">
      <div>
        <TypeMark type={node.type} />
        <h2>{node.name}</h2>
        <div class="meta">
          <span>{amount(node.facts, "fact")}</span>
          <span>{matching ? `${amount(matching, "link")} ${when}` : amount(node.links, "link")}</span>
        </div>
        {hidden > 0 && <div class="meta">The date and filters leave out {number(hidden)} more.</div>}
      </div>
      <div class="row">
        <a class="button" href={href("entity", { name: node.name })}>
          Open
        </a>
        {name !== node.name && (
          <a class="button" href={href("graph", startAt(node.name))}>
            Start here
          </a>
        )}
      </div>
    </section>
  );
}

function Cut({ text, action, onMore }: { text: string; action: string; onMore?: () => void }): VNode {
  return (
    <p class="cut" role="status">
      <span>{text}</span>
      {onMore && <Button onClick={onMore}>{action}</Button>}
    </p>
  );
}

/** Says what passes the filters and is not drawn yet. */
function Cuts({ data }: { data: MapData }): VNode {
  const { open, more } = exploration();
  const { centre, matching, moreLinks, cursor } = data.first;
  const drawn = linksAt(data);
  const shown = data.nodes.filter((node) => !node.placeholder).length;
  const lacksEntities = cursor !== undefined && (matching.capped || shown < matching.count);
  const opening = [
    lacksEntities && `Showing ${number(shown)} of ${amount(matching, "entity")}: the newest, and those linked to them.`,
    moreLinks && `Only ${number(data.first.links.length)} of the links among these entities are drawn.`,
  ].filter(Boolean);
  const grows = more + 1 in OPENING_SIZES;
  return (
    <>
      {!centre && opening.length > 0 && (
        <Cut
          text={[...opening, grows ? "" : "For the rest, filter the map or start at an entity."].join(" ")}
          action="Show more"
          onMore={grows ? () => step({ more: String(more + 1) }) : undefined}
        />
      )}
      {data.nodes.map(({ id, name }) => {
        const part = data.expanded.get(id);
        return (
          part?.cursor && (
            <Cut
              key={id}
              text={`Showing ${number(drawn.get(id)?.length ?? 0)} of ${count(part.matching.count, "link")} of ${name}.`}
              action="More links"
              onMore={() => step({ open: listParam([...open, name]) })}
            />
          )
        );
      })}
    </>
  );
}

export function GraphPage(): VNode {
  const asked = exploration();
  const { name, open, selected, relations, asOf } = asked;
  const { data, failure, loading, refresh } = useMap(asked);
  const labels = useQuery("entities", { limit: 1 }).data;
  const named = data?.nodes.find((node) => node.name === selected);
  const chosen = named ?? data?.nodes.find(({ id }) => id === data.first.centre);
  const explored = Object.keys(route.value.params).some((key) => key !== "project");

  function choose(id: string): void {
    const node = data?.nodes.find((one) => one.id === id);
    if (!node) return;
    const isOpen = data?.expanded.has(id) || open.includes(node.name);
    step({ selected: node.name, open: listParam(isOpen ? open : [...open, node.name]) });
  }

  return (
    <>
      <PageHead title="Graph" lead="Click an entity to bring in its links. Pick a date to see what held then." />
      <div class="toolbar">
        <StartField name={name} />
        <LabelFilters labels={labels} onChange={step} />
        {explored && (
          <Button icon={X} tone="quiet" onClick={() => go("graph")}>
            Reset
          </Button>
        )}
      </div>
      {name && failure?.code === "unknown_entity" ? (
        <UnknownStart key={name} name={name} />
      ) : (
        failure && <Problem failure={failure} retry={refresh} />
      )}
      <div class="card graph" aria-busy={loading}>
        <div class="stage">
          <Legend
            relations={data?.relations ?? []}
            filter={{ picked: relations, onChange: (picked) => step({ relations: listParam(picked) }) }}
          />
          {data && <Cuts data={data} />}
          <MapView data={data} chosen={chosen?.id} asked={data?.asked} filtered={data?.filtered} onTap={choose} />
          {data?.nodes.length === 0 && (
            <Empty title="Nothing to draw">
              {explored ? "Nothing passes this date and these filters." : "Entities and their links appear here."}
            </Empty>
          )}
          <DayBar asOf={asOf} dates={data?.dates ?? []} />
        </div>
        <div class="panel">
          {data && chosen && <Chosen node={chosen} data={data} />}
          {data && <NodeList drawing={data} chosen={chosen} onChoose={choose} />}
        </div>
      </div>
    </>
  );
}
