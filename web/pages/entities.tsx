import type { VNode } from "preact";
import { amount } from "../lib/format.ts";
import { useDebounced, usePages } from "../lib/query.ts";
import { href, route } from "../lib/route.ts";
import { TypeMark } from "../ui/bits.tsx";
import { LabelFilters, labelFilters, SearchBox } from "../ui/search-box.tsx";
import { Empty, Listed, PageHead } from "../ui/states.tsx";

function NoEntities({ filtered, more }: { filtered: boolean; more: boolean }): VNode {
  if (more) return <Empty title="No entities here">None so far. Show more to look further.</Empty>;
  if (filtered) return <Empty title="No entities here">Search also finds aliases and words within a name.</Empty>;
  return (
    <Empty title="No entities yet">
      They appear as agents remember things. <a href={href("settings")}>Connect an agent in Settings</a>.
    </Empty>
  );
}

export function EntitiesPage(): VNode {
  const prefix = useDebounced(route.value.params.q);
  const { types, tags } = labelFilters();
  const pages = usePages("entities", { prefix, limit: 48, types, tags });
  return (
    <>
      <PageHead title="Entities" lead="The people, projects and things that memory is about, newest first." />
      <div class="toolbar">
        <SearchBox label="Name starts with" />
        <LabelFilters labels={pages.data?.[0]} />
      </div>
      <Listed
        pages={pages}
        items={(page) => page.entities}
        empty={<NoEntities filtered={Boolean(prefix || types || tags)} more={pages.more !== undefined} />}
      >
        {(entities) => (
          <ul class="tiles" aria-busy={pages.loading}>
            {entities.map(({ id, name, type, tags, facts, links }) => (
              <li key={id}>
                <a class="card tile" href={href("entity", { name })}>
                  <TypeMark type={type} />
                  <strong>{name}</strong>
                  <span class="meta">
                    <span>{amount(facts, "fact")}</span>
                    <span>{amount(links, "link")}</span>
                    {tags.slice(0, 2).map((tag) => (
                      <span key={tag}>#{tag}</span>
                    ))}
                  </span>
                </a>
              </li>
            ))}
          </ul>
        )}
      </Listed>
    </>
  );
}
