import { Check, RotateCcw } from "lucide-preact";
import type { VNode } from "preact";
import { act } from "../../lib/acts.ts";
import { call, type Result } from "../../lib/api.ts";
import { number, worldDate } from "../../lib/format.ts";
import { usePages } from "../../lib/query.ts";
import { route, setParams } from "../../lib/route.ts";
import { canWrite } from "../../lib/session.ts";
import { EntityLink } from "../../ui/bits.tsx";
import { Button, Segments } from "../../ui/button.tsx";
import { Statement } from "../../ui/fact.tsx";
import { Empty, Listed } from "../../ui/states.tsx";
import { BriefingHead } from "./head.tsx";

function TaskRow({ task, finished }: { task: Result<"tasks">["tasks"][number]; finished: boolean }): VNode {
  const { name, due, overdue, latest, tags, toggle } = task;
  const [deed, done, icon] = finished ? ["Reopen", "Reopened", RotateCcw] : ["Finish", "Finished", Check];
  const run = (): unknown => act(`${done} ${name}`, call("revise", { edits: [{ action: "tag", name, ...toggle }] }));
  return (
    <li class="finding">
      <div>
        <EntityLink name={name} />
        {latest && <Statement fact={latest} own={name} />}
        <div class="meta">
          {overdue && <span class="badge bad">Overdue</span>}
          {due && <span>Due {worldDate(due)}</span>}
          {tags
            .filter((tag) => tag !== `due:${due}`)
            .map((tag) => (
              <span key={tag}>#{tag}</span>
            ))}
        </div>
      </div>
      {canWrite.value && (
        <Button icon={icon} label={`${deed} ${name}`} onClick={run}>
          {deed}
        </Button>
      )}
    </li>
  );
}

function TaskList({ finished }: { finished: boolean }): VNode {
  const pages = usePages("tasks", { finished });
  const empty = finished ? (
    <Empty title="No finished tasks" />
  ) : (
    <Empty title="No open tasks">Ask an agent to remember something that is to be done, and by when.</Empty>
  );
  return (
    <Listed pages={pages} items={(page) => page.tasks} empty={empty}>
      {(tasks) => (
        <>
          <div class="section-head">
            <h2>
              {finished ? "Finished" : "Open"} <span class="muted">{number(pages.data?.[0].total ?? 0)}</span>
            </h2>
          </div>
          <ul class="card list">
            {tasks.map((task) => (
              <TaskRow key={task.id} task={task} finished={finished} />
            ))}
          </ul>
        </>
      )}
    </Listed>
  );
}

export function TasksPage(): VNode {
  const finished = route.value.params.show === "finished";
  return (
    <>
      <BriefingHead lead="Agents are reminded of open tasks, soonest due first.">
        <Segments
          label="Show"
          value={finished}
          options={[
            [false, "Open"],
            [true, "Finished"],
          ]}
          onChange={(next) => setParams({ show: next ? "finished" : undefined })}
        />
      </BriefingHead>
      <TaskList key={finished} finished={finished} />
    </>
  );
}
