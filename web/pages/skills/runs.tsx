import type { VNode } from "preact";
import type { Result } from "../../lib/api.ts";
import { useQuery, useRepeat } from "../../lib/query.ts";
import { href } from "../../lib/route.ts";
import { When } from "../../ui/bits.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";

const LATEST = 50;
const POLL_MS = 3000;

function RunRow({ run }: { run: Result<"skillRuns">["runs"][number] }): VNode {
  const { status, exitCode, scripts, seconds } = run;
  const ending = {
    exited: exitCode === 0 ? "Succeeded" : `Failed with exit code ${exitCode}`,
    timeout: "Timed out",
    failed: "Did not start",
    limit: "Over a limit",
    cancelled: "Cancelled",
  }[status];
  return (
    <li class="source">
      <div>
        <div class="row">
          {scripts.length === 0 && <span class="muted">No stored script</span>}
          {scripts.map(({ id, name, version }, at) =>
            id ? (
              <a key={at} class="entity-link" href={href("skill", { id, version: version?.toString() })}>
                {name} {version && <span class="badge">v{version}</span>}
              </a>
            ) : (
              <span key={at} class="muted">
                A deleted script
              </span>
            ),
          )}
        </div>
        <div class="meta">
          <When at={run.at} />
          <span>{[run.user, run.client].filter(Boolean).join(", ")}</span>
          <span>{run.mode === "host" ? "on the host" : "in the sandbox"}</span>
          <span>{seconds.toFixed(seconds < 10 ? 2 : 0)} s</span>
        </div>
      </div>
      <span class={`badge ${status === "exited" && exitCode === 0 ? "good" : "bad"}`}>{ending}</span>
    </li>
  );
}

/** A run is no change to the project, so the list asks for itself. */
export function Runs({ script }: { script?: string }): VNode {
  const query = useQuery("skillRuns", { script, limit: LATEST });
  useRepeat(query, POLL_MS);
  return (
    <Loaded query={query}>
      {({ runs }) =>
        runs.length === 0 ? (
          <Empty title="No runs yet">When an agent runs code, its scripts, outcome and time appear here.</Empty>
        ) : (
          <>
            <ul class="card list" aria-label="Runs">
              {runs.map((run) => (
                <RunRow key={run.id} run={run} />
              ))}
            </ul>
            {runs.length === LATEST && <p class="more muted">These are the latest {LATEST}.</p>}
          </>
        )
      }
    </Loaded>
  );
}
