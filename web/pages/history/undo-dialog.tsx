import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { actOrThrow } from "../../lib/acts.ts";
import { asFailure, call, Failure, type Input, type Result } from "../../lib/api.ts";
import { localTime } from "../../lib/days.ts";
import { count, counts, prose } from "../../lib/format.ts";
import { useQuery } from "../../lib/query.ts";
import { Segments } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { Loaded, More, Notices, Problem } from "../../ui/states.tsx";
import { Differences } from "./differences.tsx";
import { inLocalTime } from "./local-time.ts";

export type Change = Result<"journal">["changes"][number];
export type Scope = "change" | "connection" | "since";

export type Filters = Pick<Input<"history">, "about" | "writer" | "connection" | "since">;

const FIRST_SHOWN = 100;
const MOST_BLOCKERS_SHOWN = 5;

function narrowed({ about, writer, connection, since }: Filters): string {
  const parts = [
    writer && `by ${writer}`,
    connection && "over this connection",
    about && `that touched ${about}`,
    since && `since ${new Date(since).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}`,
  ];
  return `All changes ${parts.filter(Boolean).join(", ")}.`;
}

/** The server tells a writer's connections apart by their ids. */
const namesOf = (writers: string[] = []): string =>
  [...new Set(writers.map((writer) => writer.replace(/ \(connection \w+\)$/, "")))].join(", ");

function effect({ undone, restored, removed }: Result<"undoPreview">): string {
  if (undone.length === 0) return "There is nothing to undo.";
  const deed = (verb: string, { entities, facts, passages }: typeof restored): string => {
    const what = counts({ entity: entities, fact: facts, passage: passages });
    return what && `; ${verb} ${what}`;
  };
  return `This takes back ${count(undone.length, "change")}${deed("restores", restored)}${deed("removes", removed)}.`;
}

/** The later changes that an undo's refusal names. */
function Blockers({ ids }: { ids: unknown }): VNode {
  return (
    <>
      {(Array.isArray(ids) ? ids : []).slice(0, MOST_BLOCKERS_SHOWN).map((id) => (
        <Blocker key={id} id={id} />
      ))}
    </>
  );
}

function Blocker({ id }: { id: string }): VNode | null {
  const { data } = useQuery("change", { id, limit: 1 });
  if (!data) return null;
  return (
    <p class="target">
      {prose(data.headline)} <span class="muted">by {data.writer}</span>
    </p>
  );
}

interface Props {
  change: Change;
  initial: Scope;
  /** Those of the list that it was opened from, with `since` as a time. Nothing that they hide is chosen. */
  filters?: Filters;
  onClose(): void;
}

export function UndoDialog({ change, initial, filters = {}, onClose }: Props): VNode {
  const [scope, setScope] = useState(initial);
  const [since, setSince] = useState((initial === "since" && filters.since) || change.at);
  const [cascade, setCascade] = useState(false);
  const [limit, setLimit] = useState(FIRST_SHOWN);
  const chosen = scope === "since" ? { ...filters, since } : { ...filters, connection: change.connection };
  const targets = scope === "change" ? { changes: [change.id] } : chosen;
  const preview = useQuery("undoPreview", { ...targets, cascade, limit }, { hold: true });
  const undone = preview.data?.undone ?? [];

  async function undo(): Promise<void> {
    // By id, so that whatever was written after the preview stays.
    await actOrThrow(`Undid ${count(undone.length, "change")}`, call("undo", { changes: undone })).catch((error) => {
      if (asFailure(error).code !== "undo_blocked") throw error;
      throw new Failure("console", "Nothing was undone: memory changed after the preview.", "Read the new one above.");
    });
  }

  return (
    <FormDialog
      title="Preview the undo"
      action="Undo"
      disabled={preview.loading || undone.length === 0}
      onSubmit={undo}
      onClose={onClose}
    >
      {initial === "change" && (
        <Segments<Scope>
          label="What to undo"
          value={scope}
          options={[
            ["change", "This change"],
            ["connection", "Its connection"],
            ["since", "All since"],
          ]}
          onChange={setScope}
        />
      )}
      {scope === "change" && <p class="target">{prose(change.headline)}</p>}
      {scope !== "change" && <p class="muted">{narrowed(chosen)}</p>}
      {scope === "since" && (
        <label class="inline-field">
          Since
          <input
            type="datetime-local"
            step={1}
            value={localTime(new Date(since))}
            onChange={({ currentTarget: { value } }) => value && setSince(new Date(value).toISOString())}
          />
        </label>
      )}
      <div class="stack" aria-busy={preview.loading}>
        {preview.failure?.code === "undo_blocked" ? (
          <>
            <Problem failure={preview.failure} remedy={{ label: "Include them", run: () => setCascade(true) }} />
            <Blockers ids={preview.failure.details.blockedBy} />
          </>
        ) : (
          <Loaded query={preview}>
            {(result) => (
              <>
                <p>
                  <strong>{effect(result)}</strong>
                </p>
                {result.undone.length > 0 && <p class="muted">Written by {namesOf(result.writers)}.</p>}
                {/* Without its id, a row offers no erasing. */}
                <Differences
                  differences={(result.preview ?? []).map((one) => inLocalTime({ ...one, id: undefined }))}
                />
                <More pages={{ loading: preview.loading, more: result.more && (() => setLimit(limit * 5)) }} />
                <Notices notices={result.notices} />
              </>
            )}
          </Loaded>
        )}
      </div>
      {cascade && (
        <label class="inline-field">
          <input type="checkbox" checked onChange={() => setCascade(false)} />
          Also undo the later changes that build on it
        </label>
      )}
    </FormDialog>
  );
}

export function UndoById({ id, onClose }: { id: string; onClose(): void }): VNode | null {
  const { data } = useQuery("change", { id, limit: 1 }, { hold: true });
  return data ? <UndoDialog key={data.id} change={data} initial="change" onClose={onClose} /> : null;
}
