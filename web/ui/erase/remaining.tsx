import type { VNode } from "preact";
import { call } from "../../lib/api.ts";
import type { ErasingRecord } from "../../lib/erasing.ts";
import { useLoad } from "../../lib/query.ts";
import { href } from "../../lib/route.ts";
import { Loaded } from "../states.tsx";
import { EraseButton, erasableFact } from "./offers.tsx";

/** `link` is absent for a record that no page shows, such as a forgotten fact. */
type Row = ErasingRecord & { link?: string };

const NAMES = "MATCH (e:Entity) WHERE e.id IN $ids RETURN e.id, e.name";

async function rowsOf(ids: string[], project?: string): Promise<Row[]> {
  const here = project ? { project } : {};
  const { rows } = await call("cypher", { ...here, query: NAMES, parameters: { ids }, maxTokens: 8000 });
  async function rowOf(id: string): Promise<Row> {
    const target = { ...here, ids: [id] };
    const unread = { shown: `A record that is not in memory now (${id})`, target };
    if (id.startsWith("e")) {
      const name = rows.find(([one]) => one === id)?.[1];
      const entity = { ...unread, what: "this entity and all its facts" };
      return typeof name === "string" ? { ...entity, shown: name, link: href("entity", { ...here, name }) } : entity;
    }
    return call("fact", { ...here, id }).then(
      (fact) => ({ ...erasableFact(fact), target, link: href("fact", { ...here, id }) }),
      () => ({ ...unread, what: "this record" }),
    );
  }
  return Promise.all(ids.map(rowOf));
}

/** The facts and entities that an erase has left, each to be read or erased by itself. */
export function Remaining({ ids, project, onLeave }: { ids: string[]; project?: string; onLeave(): void }): VNode {
  const rows = useLoad(ids.join(), () => rowsOf(ids, project), { hold: true });
  return (
    <>
      <p>These mention what was erased, or were drawn from it:</p>
      <Loaded query={rows}>
        {(all) => (
          <ul class="card list remaining" aria-label="Remaining">
            {all.map(({ link, ...record }, at) => (
              <li key={ids[at]} class="entry">
                <div>
                  {link ? (
                    <a href={link} onClick={onLeave}>
                      {record.shown}
                    </a>
                  ) : (
                    record.shown
                  )}
                </div>
                <EraseButton record={record} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </>
  );
}
