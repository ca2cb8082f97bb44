import { Eraser, History, ScanText, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { act } from "../../lib/acts.ts";
import { call } from "../../lib/api.ts";
import { eraseRecord } from "../../lib/erasing.ts";
import { atLeast, count } from "../../lib/format.ts";
import { useLoad, usePages } from "../../lib/query.ts";
import { go, href, route, setParams } from "../../lib/route.ts";
import { canWrite, isOwner } from "../../lib/session.ts";
import { When } from "../../ui/bits.tsx";
import { Button, Segments } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { FactRow } from "../../ui/fact-row.tsx";
import { Behind, Empty, Loaded, More, PageHead } from "../../ui/states.tsx";
import { PassageRow } from "./passage.tsx";
import { drawFacts, RunRow, unfinished, useRuns } from "./run.tsx";
import { Versions } from "./versions.tsx";

export function SourcePage(): VNode {
  const { name = "", at, fact: asked } = route.value.params;
  const show = route.value.params.show === "facts" ? "facts" : "passages";
  const [editing, setEditing] = useState<string>();
  const [chosen, setChosen] = useState(asked);
  const pages = usePages("source", { name, show, at }, { hold: editing !== undefined });
  const passages = pages.data?.flatMap((page) => page.passages) ?? [];
  const facts = pages.data?.flatMap((page) => page.facts) ?? [];
  const latest = useRuns({ source: name, limit: 1 }).data?.[0].runs[0];
  const isStored = pages.data?.[0].addedAt !== undefined;
  const [newest, ...older] =
    useLoad(`${name} ${isStored}`, async () =>
      isOwner.value && isStored ? (await call("sourceVersions", { name })).versions : [],
    ).data ?? [];
  const showsVersions = route.value.params.show === "versions" && newest;
  const [asking, setAsking] = useState(false);
  async function draw(): Promise<void> {
    const write = call("extract", { source: name });
    // With nothing new to read, reading again may cost money, so it is asked for first.
    if (
      await write.then(
        ({ job }) => !job,
        () => false,
      )
    )
      setAsking(true);
    else await act(`Drawing facts from ${name}`, write);
  }
  async function forget(): Promise<void> {
    const write = call("forget", { source: name });
    if (await act(({ forgotten }) => `Forgot ${name} and ${count(forgotten.facts, "fact")}`, write)) go("sources");
  }
  return (
    <>
      {pages.failure && <PageHead title={name} />}
      <Loaded query={pages}>
        {([{ title, writer, addedAt, counts, earlier }]) => (
          <>
            <PageHead
              title={title ?? name}
              lead={
                <div class="meta">
                  {title && <span>{name}</span>}
                  <span>{writer ?? "Facts name this source, but its text was never stored."}</span>
                  {addedAt && <When at={addedAt} />}
                </div>
              }
            >
              {canWrite.value && counts.passages.count > 0 && (
                <Button icon={ScanText} disabled={latest && unfinished(latest)} onClick={draw}>
                  Draw facts
                </Button>
              )}
              <a class="button" href={href("history", { about: name })}>
                <History size={15} aria-hidden /> Changes
              </a>
              {canWrite.value && (
                <Button icon={Trash2} onClick={forget}>
                  Forget
                </Button>
              )}
              {isOwner.value && (
                <Button
                  icon={Eraser}
                  onClick={() => eraseRecord({ what: "this source", shown: name, target: { source: name } })}
                >
                  Erase…
                </Button>
              )}
            </PageHead>
            {asking && (
              <FormDialog
                title="Read it again?"
                action="Read again"
                onSubmit={() => drawFacts(name, true)}
                onClose={() => setAsking(false)}
              >
                <p class="muted">
                  All of this source has been read. Reading it again helps after a change of model, and a paid model
                  charges for it again. Facts that are known are not stored twice.
                </p>
              </FormDialog>
            )}
            {latest && (
              <ul class="card latest-run">
                <RunRow run={latest} named={false} />
              </ul>
            )}
            <div class="toolbar">
              <Segments
                label="Show"
                value={showsVersions ? "versions" : show}
                options={[
                  ["passages", `Passages ${atLeast(counts.passages)}`],
                  ["facts", `Facts ${atLeast(counts.facts)}`],
                  ...(newest ? [["versions", `Versions ${newest.number}`] as [string, string]] : []),
                ]}
                onChange={(next) => setParams({ show: next })}
              />
              {earlier && <a href={href("source", { name })}>Read from the beginning</a>}
            </div>
            <Behind query={pages} />
            {showsVersions ? (
              <Versions name={name} versions={[showsVersions, ...older]} />
            ) : passages.length + facts.length === 0 ? (
              <Empty title={`No ${show}`} />
            ) : (
              <ol class="card list" aria-busy={pages.loading}>
                {passages.map((passage) => (
                  <PassageRow
                    key={passage.id}
                    passage={passage}
                    sought={passage.id === at}
                    chosen={chosen}
                    onChoose={setChosen}
                  />
                ))}
                {facts.map((fact) => (
                  <FactRow key={fact.id} fact={fact} editing={editing === fact.id} onEdit={setEditing} />
                ))}
              </ol>
            )}
          </>
        )}
      </Loaded>
      {!showsVersions && <More pages={pages} />}
    </>
  );
}
