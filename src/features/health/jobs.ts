import { note, ok, problem, type Verdict } from "../../base/checks.ts";
import { count, quoted, some } from "../../base/text.ts";
import type { Session } from "../../db/database.ts";
import { clock } from "../../jobs/store.ts";
import { UNFINISHED } from "../../jobs/tables.ts";

/** Far longer than a lease, so that a job whose worker was just killed is not taken for stuck. */
const OVERDUE_MINUTES = 15;
const MOST_READ = 1000;

export async function checkJobs(session: Session, visible?: readonly string[]): Promise<Verdict> {
  const jobs = await session.sql
    .selectFrom("jobs as j")
    .innerJoin("projects as p", "p.id", "j.project_id")
    .select(["p.name as project", "j.id", "j.kind", "j.state", "j.due_at"])
    .where("j.state", "in", [...UNFINISHED, "failed"])
    .$if(visible !== undefined, (query) => query.where("p.name", "in", visible ?? []))
    .orderBy((eb) => eb("j.state", "=", "failed"))
    .orderBy("j.created_at")
    .limit(MOST_READ)
    .execute();
  const named = (found: typeof jobs): string =>
    `${count(found.length, "job")}: ${some(
      found.map(({ id, kind, project }) => `${id} (${kind}, in ${quoted(project)})`),
      3,
    )}.`;
  const late = (await clock(session)) - OVERDUE_MINUTES * 60_000;
  const waiting = jobs.filter(({ state }) => state === "queued" || state === "running");

  const lost = waiting.filter(({ due_at }) => due_at === null);
  if (lost.length > 0)
    return problem(
      `No worker will ever take up ${named(lost)}`,
      "Undo the change that began each, and start it again.",
    );
  const overdue = waiting.filter(({ due_at }) => (due_at ?? 0) < late);
  if (overdue.length > 0) {
    // A file's jobs wait whenever no client is open, and the next server runs them.
    const verdict = session.dialect === "sqlite" ? note : problem;
    return verdict(
      `For over ${OVERDUE_MINUTES} minutes no worker has taken up ${named(overdue)}`,
      "Run `cairn worker --once`, or keep a `cairn worker` running. Extraction by a model needs that model's settings there.",
    );
  }
  const failed = jobs.filter(({ state }) => state === "failed");
  if (failed.length > 0)
    return note(
      `There was a failure in ${named(failed)}`,
      "For the cause, run `cairn status --job ID --project NAME`.",
    );
  return ok(`None is stuck or has failed, and ${jobs.length} unfinished.`);
}
