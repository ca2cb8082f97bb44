import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { act } from "../../lib/acts.ts";
import { call, Failure, type Input, type Result } from "../../lib/api.ts";
import { count, dollars, number } from "../../lib/format.ts";
import { plain } from "../../lib/notices.ts";
import { type Pages, usePages, useQuery, useRepeat } from "../../lib/query.ts";
import { href } from "../../lib/route.ts";
import { canWrite } from "../../lib/session.ts";
import { When } from "../../ui/bits.tsx";
import { SourceLink } from "../../ui/fact.tsx";
import { Loaded, Problem } from "../../ui/states.tsx";

type Run = Result<"extractions">["runs"][number];
type Stage = Run["stages"][number];

const STAGES: Record<Stage["stage"], string> = {
  extraction: "Facts",
  concepts: "Concepts",
  deduplication: "Duplicates",
};
const STATES: Record<Run["state"], [word: string, tone: string]> = {
  queued: ["Queued", ""],
  running: ["Running", "info"],
  done: ["Done", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", ""],
};
const COUNTS: Record<string, (n: number) => string> = {
  added: (n) => `${number(n)} new`,
  known: (n) => `${number(n)} already known`,
  pending: (n) => `${number(n)} proposed`,
  rejected: (n) => `${number(n)} rejected before`,
  dropped: (n) => `${number(n)} failed the checks`,
  concepts: (n) => `${number(n)} new`,
  links: (n) => count(n, "link"),
  merged: (n) => `${count(n, "repeat")} merged`,
  ended: (n) => `${count(n, "fact")} ended`,
  lookAlikes: (n) => `${count(n, "look-alike")} to check`,
};

export const unfinished = ({ state }: Run): boolean => state === "queued" || state === "running";

/** A job moves on, fails or is queued without changing the project, so these are asked for again on a timer. */
export function useRuns(input: Input<"extractions">): Pages<Result<"extractions">> {
  const pages = usePages("extractions", input);
  useRepeat(pages, pages.data?.some(({ runs }) => runs.some(unfinished)) ? 700 : 3000);
  return pages;
}

/** Reads what has not been read of a source, and takes up a failed run where it stopped. */
export function drawFacts(source: string, again?: boolean): Promise<unknown> {
  return act(
    ({ job }) => (job ? `Drawing facts from ${source}` : "All of it has been read already"),
    call("extract", { source, again }),
  );
}

function progressOf(stage: Stage | undefined, run: Run): string {
  if (!stage) return unfinished(run) ? "Waiting" : "Not run";
  const { state, progress, retries, result = {} } = stage;
  if (state === "running") return `${progress}%${retries > 0 ? `, attempt ${retries + 1}` : ""}`;
  if (state !== "done") return STATES[state][0];
  const counts = Object.entries(result).flatMap(([name, n]) => (n > 0 && COUNTS[name]?.(n)) || []);
  return counts.join(", ") || "None found";
}

export function tokens({ calls, inputTokens, outputTokens }: Run["spending"]): string {
  return `${count(calls, "model call")}, ${number(inputTokens)} tokens in, ${number(outputTokens)} out`;
}

/** What failed the checks. It is asked for only once opened. */
function Dropped({ run }: { run: Run }): VNode | null {
  const [open, setOpen] = useState(false);
  const total = run.stages[0]?.result?.dropped ?? 0;
  if (total === 0) return null;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>What was dropped, and why</summary>
      {open && <DropList job={run.id} total={total} />}
    </details>
  );
}

function DropList({ job, total }: { job: string; total: number }): VNode {
  return (
    <Loaded query={useQuery("extractions", { job })}>
      {({ runs }) => {
        const dropped = runs[0]?.dropped ?? [];
        return (
          <>
            <ul aria-label="Dropped">
              {dropped.map(({ claim, quote, why }, at) => (
                <li key={at}>
                  <strong>{claim}</strong> {quote && <q>{quote}</q>} <span class="muted">{why}</span>
                </li>
              ))}
            </ul>
            {dropped.length < total && (
              <p class="muted">
                {number(total - dropped.length)} not shown. Only the first are kept, and none once their text is
                forgotten or changed.
              </p>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

/** With `named` off, for the page of its source. */
export function RunRow({ run, named = true }: { run: Run; named?: boolean }): VNode {
  const { source, extractor, state, error, spending, stages, change, createdAt } = run;
  const [word, tone] = run.undone ? ["Undone", ""] : STATES[state];
  const all = Object.keys(STAGES) as Stage["stage"][];
  const planned = stages[0]?.stage === "extraction" ? all : stages.map(({ stage }) => stage);
  const retry = source !== undefined && canWrite.value ? () => drawFacts(source) : undefined;
  return (
    <li class={`run ${run.undone ? "undone" : ""}`}>
      <div class="row">
        <strong>
          {!named ? "Extraction" : source === undefined ? "The whole project" : <SourceLink name={source} />}
        </strong>
        <span class={`badge ${tone}`} role="status">
          {word}
        </span>
        <div class="meta">
          <span>{extractor}</span>
          <When at={createdAt} />
          {change && source !== undefined && <a href={href("history", { about: source })}>See its changes</a>}
        </div>
      </div>
      <ol class="stages">
        {planned.map((name) => {
          const stage = stages.find((one) => one.stage === name);
          return (
            <li key={name} class={stage?.state}>
              <progress aria-label={STAGES[name]} value={stage?.progress ?? 0} max={100} />
              <strong>{STAGES[name]}</strong> <span class="muted">{progressOf(stage, run)}</span>
            </li>
          );
        })}
      </ol>
      {!run.undone && <Dropped run={run} />}
      {spending.calls > 0 && (
        <div class="meta">
          <strong>{spending.cost === undefined ? "Price unknown" : dollars(spending.cost)}</strong>
          <span>{tokens(spending)}</span>
        </div>
      )}
      {error && state === "failed" && !run.undone && (
        <Problem failure={new Failure("failed", ...causeAndFix(error))} retry={retry} />
      )}
      {error && unfinished(run) && <p class="notice">It will be tried again. {plain(error)}</p>}
    </li>
  );
}

function causeAndFix(error: string): [string, string] {
  const [, cause = error, fix = ""] = /^(.*?\.) (.*)$/s.exec(error) ?? [];
  return [cause, plain(fix)];
}
