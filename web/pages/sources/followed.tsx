import { FolderSync } from "lucide-preact";
import type { VNode } from "preact";
import { count } from "../../lib/format.ts";
import { useQuery, useRepeat } from "../../lib/query.ts";

/** The files and folders that `cairn follow` keeps in step, with what is wrong with each. */
export function Followed(): VNode | null {
  const status = useQuery("status", {});
  // A problem is no change to the project, so nothing else would show it.
  useRepeat(status, 15_000);
  const following = status.data?.following;
  if (!following) return null;
  return (
    <ul class="card list followed" aria-label="Followed files and folders">
      {following.map(({ path, machine, files, problems }) => (
        <li key={`${machine} ${path}`}>
          <div class="source">
            <FolderSync size={18} aria-hidden />
            <div>
              <strong>{path}</strong>
              {problems.map((problem) => (
                <p class="problem" key={problem}>
                  {problem}
                </p>
              ))}
            </div>
            <div class="meta">
              <span>{machine ? `Followed on ${machine}` : "Followed"}</span>
              <span>{count(files, "file")}</span>
            </div>
          </div>
        </li>
      ))}
    </ul>
  );
}
