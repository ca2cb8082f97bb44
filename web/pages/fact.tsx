import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useQuery } from "../lib/query.ts";
import { route } from "../lib/route.ts";
import { EntityLink } from "../ui/bits.tsx";
import { FactRow } from "../ui/fact-row.tsx";
import { Empty, Loaded, PageHead } from "../ui/states.tsx";

/** One fact by its id, which an entity's page may have far down among many. */
export function FactPage(): VNode {
  const { id = "" } = route.value.params;
  const [editing, setEditing] = useState<string>();
  const query = useQuery("fact", { id }, { hold: editing !== undefined });
  const lead = query.data && (
    <>
      One of those about <EntityLink name={query.data.about} />.
    </>
  );
  return (
    <>
      <PageHead title={`Fact ${id}`} lead={lead} />
      {query.failure?.code === "unknown_fact" ? (
        <Empty title="This project has no such fact">It may have been forgotten, rejected or erased.</Empty>
      ) : (
        <Loaded query={query}>
          {(fact) => (
            <ul class="card list">
              <FactRow fact={fact} editing={editing === fact.id} onEdit={setEditing} />
            </ul>
          )}
        </Loaded>
      )}
    </>
  );
}
