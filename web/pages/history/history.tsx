import { ChevronRight, Undo2, X } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { capital, prose } from "../../lib/format.ts";
import { usePages } from "../../lib/query.ts";
import { href, route, setParams } from "../../lib/route.ts";
import { canWrite } from "../../lib/session.ts";
import { Avatar } from "../../ui/bits.tsx";
import { Button, Segments, Select } from "../../ui/button.tsx";
import { Behind, Empty, Loaded, More, PageHead } from "../../ui/states.tsx";
import { Differences } from "./differences.tsx";
import { inLocalTime } from "./local-time.ts";
import { type Change, type Filters, type Scope, UndoById, UndoDialog } from "./undo-dialog.tsx";

const SPANS: [string | undefined, string][] = [
  [undefined, "All time"],
  ["1h", "Hour"],
  ["24h", "Day"],
  ["7d", "Week"],
];

const UNIT_MS: Record<string, number> = { s: 1e3, m: 60e3, h: 3600e3, d: 24 * 3600e3, w: 7 * 24 * 3600e3 };

/** When a period such as 24h began. */
function startOf(period: string): string {
  const [, amount, unit = ""] = /^(\d{1,5}) ?([smhdw])$/.exec(period) ?? [];
  return amount ? new Date(Date.now() - Number(amount) * (UNIT_MS[unit] ?? 0)).toISOString() : period;
}

function Details({ id }: { id: string }): VNode {
  const pages = usePages("change", { id, limit: 20 });
  return (
    <div class="change-details">
      <Loaded query={pages}>
        {(loaded) => {
          const differences = loaded.flatMap((page) => page.differences).map(inLocalTime);
          return differences.length > 0 ? (
            <Differences differences={differences} />
          ) : (
            <p class="muted">No stored text was changed, or it has been erased since.</p>
          );
        }}
      </Loaded>
      <More pages={pages} />
    </div>
  );
}

function Entry({ change, onUndo }: { change: Change; onUndo(): void }): VNode {
  const [open, setOpen] = useState(false);
  const { id, at, writer, continuedBy, connection, headline, summary, undoneBy } = change;
  // A headline that only counts is followed by the summary's examples.
  const examples = headline.includes("“") ? undefined : /: (.*)/s.exec(summary)?.[1];
  return (
    <li class={`change ${undoneBy ? "undone" : ""}`}>
      <div class="change-line">
        <Avatar name={writer} />
        <div class="change-body">
          <button type="button" class="disclose" aria-expanded={open} onClick={() => setOpen(!open)}>
            <strong>
              {prose(headline)} <ChevronRight size={14} aria-hidden />
            </strong>
            {examples && <span class="examples">{prose(examples)}</span>}
          </button>
          <div class="meta">
            {undoneBy && <span class="badge">Undone</span>}
            <time dateTime={at}>{new Date(at).toLocaleTimeString(undefined, { timeStyle: "short" })}</time>
            <a href={href("history", { writer })}>{writer}</a>
            {continuedBy && (
              <span>
                drawn by <a href={href("history", { writer: continuedBy })}>{continuedBy}</a>
              </span>
            )}
            <a href={href("history", { connection })}>all from this connection</a>
          </div>
        </div>
        {canWrite.value && !undoneBy && (
          <Button icon={Undo2} tone="quiet" onClick={onUndo}>
            Undo…
          </Button>
        )}
      </div>
      {open && <Details id={id} />}
    </li>
  );
}

function byDay(changes: Change[]): [string, Change[]][] {
  const days = new Map<string, Change[]>();
  for (const change of changes) {
    const day = new Date(change.at).toLocaleDateString(undefined, { dateStyle: "full" });
    days.set(day, [...(days.get(day) ?? []), change]);
  }
  return [...days];
}

export function HistoryPage(): VNode {
  const { about, writer, connection, since, undo } = route.value.params;
  const [undoing, setUndoing] = useState<{ change: Change; initial: Scope; filters: Filters }>();
  const preview = (change: Change, initial: Scope): void =>
    setUndoing({ change, initial, filters: { about, writer, connection, since: since && startOf(since) } });
  const pages = usePages("journal", { about, writer, connection, since }, { hold: undoing !== undefined });
  const changes = pages.data?.flatMap((page) => page.changes) ?? [];
  const [latest] = changes;
  const filters = Object.entries({ about, connection }).filter(([, value]) => value);
  const writers = new Set([...(pages.data?.[0].writers ?? []), ...(writer ? [writer] : [])]);
  return (
    <>
      <PageHead
        title="History"
        lead="Every change, who made it, and the way back. Erasures leave no record, so they are not listed."
      >
        {latest && canWrite.value && (
          <Button icon={Undo2} onClick={() => preview(latest, connection ? "connection" : "since")}>
            {connection ? "Undo this connection…" : "Undo since a time…"}
          </Button>
        )}
      </PageHead>
      <div class="toolbar">
        <Segments label="Period" value={since} options={SPANS} onChange={(next) => setParams({ since: next })} />
        <Select
          label="Writer"
          value={writer ?? ""}
          options={[["", "Any writer"], ...[...writers].map((name): [string, string] => [name, name])]}
          onChange={(next) => setParams({ writer: next })}
        />
        {filters.map(([key, value]) => (
          <Button key={key} icon={X} onClick={() => setParams({ [key]: undefined })}>
            {key === "connection" ? "One connection" : `${capital(key)} ${value}`}
          </Button>
        ))}
      </div>
      <Behind query={pages} />
      <Loaded query={pages}>
        {() =>
          changes.length === 0 ? (
            <Empty title="No changes">Each write to memory is listed here, and can be taken back.</Empty>
          ) : (
            byDay(changes).map(([day, own]) => (
              <section key={day} aria-busy={pages.loading}>
                <h2 class="eyebrow">{day}</h2>
                <ol class="card list">
                  {own.map((change) => (
                    <Entry key={change.id} change={change} onUndo={() => preview(change, "change")} />
                  ))}
                </ol>
              </section>
            ))
          )
        }
      </Loaded>
      <More pages={pages} />
      {undoing && <UndoDialog {...undoing} onClose={() => setUndoing(undefined)} />}
      {undo && <UndoById id={undo} onClose={() => setParams({ undo: undefined })} />}
    </>
  );
}
