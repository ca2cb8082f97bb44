import { Eraser, History, Merge, Pencil, Plus, Trash2, Waypoints } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { act } from "../../lib/acts.ts";
import { call, type Result } from "../../lib/api.ts";
import { eraseRecord, eraseWords } from "../../lib/erasing.ts";
import { number } from "../../lib/format.ts";
import { type Pages, usePages } from "../../lib/query.ts";
import { go, href, route } from "../../lib/route.ts";
import { canWrite, isOwner } from "../../lib/session.ts";
import { TypeMark } from "../../ui/bits.tsx";
import { Button } from "../../ui/button.tsx";
import { type Fact, SourceLink } from "../../ui/fact.tsx";
import { FactEditor, type Wording } from "../../ui/fact-editor.tsx";
import { FactRow } from "../../ui/fact-row.tsx";
import { Menu } from "../../ui/menu.tsx";
import { Behind, Loaded, More, PageHead } from "../../ui/states.tsx";
import { Concepts, Covered } from "./concepts.tsx";
import { DetailsDialog, MergeDialog } from "./dialogs.tsx";
import { Timeline } from "./timeline.tsx";

type Entity = Result<"entity">;

const factsIn = (pages: Pages<Entity>): Fact[] => pages.data?.flatMap((page) => page.facts) ?? [];

interface SectionProps {
  only: "facts" | "links";
  entity: Entity;
  pages: Pages<Entity>;
  /** A fact's id, or a section's name while something is being added to it. */
  editing?: string;
  onEdit(id: string | undefined): void;
}

function Section({ only, entity, pages, editing, onEdit }: SectionProps): VNode {
  const about = entity.name;
  const [title, noun] = only === "facts" ? ["Facts", "fact"] : ["Links", "link"];
  const facts = factsIn(pages).sort((a, b) => Number(a.ended ?? false) - Number(b.ended ?? false));
  const add = (wording: Wording): Promise<unknown> =>
    act(
      ({ facts: [first] }) =>
        first?.status === "added" ? "Added" : `Not added: ${first?.reason ?? `it is ${first?.status}`}`,
      call("remember", { facts: [{ about, ...wording }] }),
    );
  return (
    <section aria-label={title}>
      <div class="section-head">
        <h2>
          {title} <span class="muted">{number(entity.counts[only])}</span>
        </h2>
        {canWrite.value && (
          <Button icon={Plus} tone="quiet" onClick={() => onEdit(only)}>
            Add a {noun}
          </Button>
        )}
      </div>
      <Loaded query={pages}>
        {() => (
          <ul class="card list">
            {editing === only && (
              <li class="fact">
                <FactEditor
                  fact={only === "facts" ? { about } : { about, relation: "" }}
                  action="Add"
                  onSave={add}
                  onClose={() => onEdit(undefined)}
                />
              </li>
            )}
            {facts.map((fact) => (
              <FactRow key={fact.id} fact={fact} own={about} editing={editing === fact.id} onEdit={onEdit} />
            ))}
            {facts.length === 0 && editing !== only && <li class="fact muted">No {only} yet.</li>}
          </ul>
        )}
      </Loaded>
      <More pages={pages} />
    </section>
  );
}

function Head({ entity }: { entity: Entity }): VNode {
  const { id, name, type, tags, aliases } = entity;
  const [dialog, setDialog] = useState<"details" | "merge">();
  const close = (): void => setDialog(undefined);
  async function forget(): Promise<void> {
    if (await act(`Forgot ${name}`, call("forget", { names: [name] }))) go("entities");
  }
  const erase = (): void =>
    eraseRecord({
      what: "this entity and all its facts",
      shown: name,
      also: aliases,
      target: { ids: [id] },
    });
  const lead = (
    <div class="row">
      <TypeMark type={type} />
      {tags.map((tag) => (
        <a key={tag} class="badge" href={href("entities", { tag })}>
          #{tag}
        </a>
      ))}
      {aliases.length > 0 && <span>Also called {aliases.join(", ")}</span>}
    </div>
  );
  return (
    <>
      <PageHead title={name} lead={lead}>
        <a class="button" href={href("graph", { name })}>
          <Waypoints size={15} aria-hidden /> Map
        </a>
        <a class="button" href={href("history", { about: name })}>
          <History size={15} aria-hidden /> Changes
        </a>
        {canWrite.value && (
          <>
            <Button icon={Pencil} onClick={() => setDialog("details")}>
              Rename
            </Button>
            <Menu
              label="More for this entity"
              items={[
                { text: "Merge into…", icon: Merge, run: () => setDialog("merge") },
                { text: "Forget", icon: Trash2, run: forget },
                isOwner.value && { text: "Erase…", icon: Eraser, danger: true, run: erase },
                isOwner.value && {
                  text: "Erase its name everywhere…",
                  icon: Eraser,
                  danger: true,
                  run: () => eraseWords(name),
                },
              ]}
            />
          </>
        )}
      </PageHead>
      {dialog === "details" && <DetailsDialog entity={entity} onClose={close} />}
      {dialog === "merge" && <MergeDialog entity={entity} onClose={close} />}
    </>
  );
}

export function EntityPage(): VNode {
  const { name = "" } = route.value.params;
  const [editing, setEditing] = useState<string>();
  const options = { hold: editing !== undefined };
  const facts = usePages("entity", { name, only: "facts", limit: 25 }, options);
  const links = usePages("entity", { name, only: "links", limit: 25 }, options);
  const all = [...factsIn(facts), ...factsIn(links)];
  const sources = [...new Set(all.flatMap((fact) => fact.source ?? []))];
  return (
    <>
      {facts.failure && <PageHead title={name} />}
      <Loaded query={facts}>
        {([entity]) => (
          <>
            <Head entity={entity} />
            <Behind query={{ ...facts, refresh: () => [facts, links].map((pages) => pages.refresh()) }} />
            <div class="columns">
              <div>
                <Covered entity={entity} />
                <Section only="facts" entity={entity} pages={facts} editing={editing} onEdit={setEditing} />
                <Section only="links" entity={entity} pages={links} editing={editing} onEdit={setEditing} />
              </div>
              <div class="aside">
                <Concepts entity={entity} />
                {all.length > 0 && (
                  <section aria-label="Timeline">
                    <h2 class="eyebrow">Timeline{(facts.more || links.more) && ", of the facts shown"}</h2>
                    <Timeline facts={all} own={entity.name} />
                  </section>
                )}
                {sources.length > 0 && (
                  <section aria-label="Sources">
                    <h2 class="eyebrow">Sources</h2>
                    <ul class="plain">
                      {sources.map((source) => (
                        <li key={source}>
                          <SourceLink name={source} />
                        </li>
                      ))}
                    </ul>
                  </section>
                )}
              </div>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
