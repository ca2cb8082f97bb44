import { FolderSync } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { actOrThrow } from "../../lib/acts.ts";
import type { Result } from "../../lib/api.ts";
import { count } from "../../lib/format.ts";
import { wordedProblem } from "../../lib/notices.ts";
import { useQuery, useRepeat } from "../../lib/query.ts";
import { isOwner } from "../../lib/session.ts";
import { callWithFile } from "../../lib/upload.ts";
import { Button } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";

type Follow = NonNullable<Result<"status">["following"]>[number];

function State({ follow: { machine, problems } }: { follow: Follow }): VNode {
  if (problems.length > 0) return <span class="badge warn">{count(problems.length, "problem")}</span>;
  return <span class={`badge ${machine ? "" : "good"}`}>{machine ? "Read elsewhere" : "No problems"}</span>;
}

/** The files and folders that `cairn follow` keeps in step, with what is wrong with each. */
export function Followed(): VNode | null {
  const status = useQuery("status", {});
  const [ending, setEnding] = useState<Follow>();
  // A problem is no change to the project, so nothing else would show it.
  useRepeat(status, 15_000);
  const following = status.data?.following;
  if (!following) return null;
  return (
    <>
      <ul class="card list followed" aria-label="Followed files and folders">
        {following.map((follow) => (
          <li key={`${follow.machine} ${follow.path}`} class="entry">
            <FolderSync size={18} aria-hidden />
            <div>
              <strong>{follow.path}</strong>
              <div class="meta">
                <span>{follow.machine ? `Followed on ${follow.machine}` : "Followed"}</span>
                <span>{count(follow.files, "file")}</span>
                <State follow={follow} />
              </div>
              {follow.problems.map((problem) => (
                <p class="notice" key={problem}>
                  {wordedProblem(problem)}
                </p>
              ))}
            </div>
            {isOwner.value && (
              <Button tone="quiet" label={`Unfollow ${follow.path}`} onClick={() => setEnding(follow)}>
                Unfollow…
              </Button>
            )}
          </li>
        ))}
      </ul>
      {ending && (
        <FormDialog
          title="Stop following?"
          action="Unfollow"
          onSubmit={() =>
            actOrThrow("No longer followed", callWithFile("unfollow", { path: ending.path, machine: ending.machine }))
          }
          onClose={() => setEnding(undefined)}
        >
          <p class="target">{ending.path}</p>
          <p class="muted">
            What it said stays in memory, and later edits are not read. Following it again is done on its own machine.
          </p>
        </FormDialog>
      )}
    </>
  );
}
