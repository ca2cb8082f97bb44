import { FileText } from "lucide-preact";
import type { VNode } from "preact";
import { amount } from "../../lib/format.ts";
import { useDebounced, usePages } from "../../lib/query.ts";
import { href, route } from "../../lib/route.ts";
import { When } from "../../ui/bits.tsx";
import { SearchBox } from "../../ui/search-box.tsx";
import { Empty, Listed } from "../../ui/states.tsx";
import { SourcesHead, SourcesTabs } from "./extraction.tsx";
import { Followed } from "./followed.tsx";

export function SourcesPage(): VNode {
  const pages = usePages("sources", { prefix: useDebounced(route.value.params.q), limit: 25 });
  return (
    <>
      <SourcesHead />
      <div class="toolbar">
        <SourcesTabs />
        <SearchBox label="Name starts with" />
      </div>
      <Followed />
      <Listed
        pages={pages}
        items={(page) => page.sources}
        empty={
          <Empty title="No sources here">
            Agents store documents and conversations here. You can paste a text, or choose a file.
          </Empty>
        }
      >
        {(sources) => (
          <ul class="card list" aria-busy={pages.loading}>
            {sources.map(({ name, title, writer, addedAt, counts }) => (
              <li key={name}>
                <a class="source" href={href("source", { name })}>
                  <FileText size={18} aria-hidden />
                  <div>
                    <strong>{title ?? name}</strong>
                    <div class="meta">
                      {title && <span>{name}</span>}
                      <span>{writer}</span>
                      {addedAt && <When at={addedAt} />}
                    </div>
                  </div>
                  <div class="meta">
                    <span>{amount(counts.passages, "passage")}</span>
                    <span>{amount(counts.facts, "fact")}</span>
                  </div>
                </a>
              </li>
            ))}
          </ul>
        )}
      </Listed>
    </>
  );
}
