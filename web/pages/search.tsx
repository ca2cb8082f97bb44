import type { VNode } from "preact";
import type { Result } from "../lib/api.ts";
import { endOfDay } from "../lib/days.ts";
import type { ErasingRecord } from "../lib/erasing.ts";
import { capital, tagLabel, worldDate } from "../lib/format.ts";
import { useDebounced, usePages, useQuery } from "../lib/query.ts";
import { route, setParams } from "../lib/route.ts";
import { EntityLink } from "../ui/bits.tsx";
import { Segments } from "../ui/button.tsx";
import { EraseButton, erasableFact } from "../ui/erase/offers.tsx";
import { Marks, Metadata, SourceLink, Statement } from "../ui/fact.tsx";
import { Outdated } from "../ui/fact-outdated.tsx";
import { LayoutNote } from "../ui/layout-note.tsx";
import { LabelFilters, labelFilters, SearchBox } from "../ui/search-box.tsx";
import { SourceText } from "../ui/source-text.tsx";
import { Empty, Loaded, More, Notices, PageHead } from "../ui/states.tsx";

type Hit = Result<"recall">["results"][number];

const KINDS: [Hit["kind"] | undefined, string][] = [
  [undefined, "All"],
  ["fact", "Facts"],
  ["passage", "Passages"],
  ["entity", "Entities"],
];

function Body({ hit }: { hit: Hit }): VNode {
  const { kind, about = "", text, project } = hit;
  if (kind === "passage")
    return (
      <p class="passage-text">
        <SourceText text={text} />
      </p>
    );
  const rest = text.startsWith(about) ? text.slice(about.length).replace(/^:?\s*/, "") : text;
  if (kind === "fact") {
    const said = text.startsWith(`${about}: `) ? rest : text;
    return <Statement fact={{ ...hit, about, text: said }} project={project} />;
  }
  return (
    <p class="statement">
      <EntityLink name={about} project={project} />{" "}
      <span class="muted">{rest.replace(/#(due:\S+)/, (_, tag) => tagLabel(tag))}</span>
    </p>
  );
}

function erasable(hit: Hit): ErasingRecord {
  const { id, kind, about = "", text, project } = hit;
  const target = { ids: [id], ...(project && { project }) };
  if (kind === "fact") return { ...erasableFact({ ...hit, about, text: hit.relation ? undefined : text }), target };
  if (kind === "passage") return { what: "this passage", shown: text, text, target };
  return { what: "this entity and all its facts", shown: about, text: about, target };
}

const REASONS: Record<string, string> = {
  meaning: "similar meaning",
  "loosely, by meaning": "loosely similar meaning",
  date: "fits the date",
  "answers a matching question": "comes after a question that matches",
};

/** The server gives a linking name as the index has it, so its capitals are taken from the hit. */
function plainReason(reason: string, { text }: Hit): string {
  const [, name] = /^linked through (.+)/.exec(reason) ?? [];
  if (!name) return REASONS[reason] ?? reason;
  const written = new RegExp(`\\b${name.replace(/[^\p{L}\p{N}]/gu, ".")}\\b`, "iu").exec(text)?.[0];
  return `shares “${written ?? name}” with a match`;
}

function Found({ hit }: { hit: Hit }): VNode {
  return (
    <li class="hit">
      <div>
        <Body hit={hit} />
        <div class="meta">
          <span>{capital(hit.kind)}</span>
          {hit.project && <span>in {hit.project}</span>}
          {hit.speaker && <span>{hit.speaker}</span>}
          <Outdated fact={hit} />
          {hit.whose && <span class="badge info">Of {hit.whose}</span>}
          {hit.kind === "fact" && <Marks fact={{ ...hit, validFrom: hit.date }} />}
          {hit.removedAt && <span class="badge warn">No longer in the source</span>}
          {hit.source && <SourceLink name={hit.source} project={hit.project} />}
          <LayoutNote of={hit} />
          {hit.kind !== "fact" && hit.date && <span>{worldDate(hit.date)}</span>}
          <EraseButton record={erasable(hit)} />
        </div>
        <Metadata of={hit} />
      </div>
      <ul class="why" aria-label="Why it matched">
        {hit.why.split("; ").map((reason) => (
          <li key={reason} class="badge">
            {plainReason(reason, hit)}
          </li>
        ))}
      </ul>
    </li>
  );
}

export function SearchPage(): VNode {
  const { q = "", asOf } = route.value.params;
  const kind = KINDS.find(([name]) => name === route.value.params.kind)?.[0];
  const query = useDebounced(q.trim()) || undefined;
  const pages = usePages("recall", { query, kinds: kind && [kind], asOf: endOfDay(asOf), ...labelFilters() });
  const labels = useQuery("entities", { limit: 1 }).data;
  return (
    <>
      <PageHead title="Search" lead="What an agent gets when it asks, in the same order, and why." />
      <SearchBox label="Ask in plain words" large />
      <div class="toolbar">
        <Segments label="Kind" value={kind} options={KINDS} onChange={(next) => setParams({ kind: next })} />
        <LabelFilters labels={labels} />
        <label class="inline-field">
          As of
          <input type="date" value={asOf ?? ""} onChange={(event) => setParams({ asOf: event.currentTarget.value })} />
        </label>
      </div>
      <Loaded query={pages}>
        {(loaded) => {
          const hits = loaded.flatMap((page) => page.results);
          return (
            <div aria-busy={pages.loading}>
              <Notices notices={loaded[0].notices} />
              {hits.length === 0 ? (
                <Empty title="Nothing fits">
                  An agent that asked this would get no results. Try other words or fewer filters.
                </Empty>
              ) : (
                <>
                  <h2 class="eyebrow">{query ? "Best first" : "Briefing: what an agent gets with no question"}</h2>
                  <ol class="card list hits">
                    {hits.map((hit) => (
                      <Found key={hit.id} hit={hit} />
                    ))}
                  </ol>
                </>
              )}
            </div>
          );
        }}
      </Loaded>
      <More pages={pages} />
    </>
  );
}
