import { distinct } from "../base/lists.ts";
import { moment } from "../base/time.ts";
import type { Session } from "../db/database.ts";
import { endingAt, startingAt, startOf } from "./facts.ts";
import { Rewriter } from "./rewrite.ts";
import type { Fact, Project } from "./schema.ts";
import { View } from "./view.ts";
import type { Follower } from "./writer.ts";

/** A clock that is this little behind the journal will soon catch up. */
const DRIFT_MS = 3600e3;
const DAY_MS = 86400e3;

interface Present {
  now: number;
  /** The times, in order, that a clock far ahead gave to the starts and ends of facts. */
  misdated: number[];
}

/**
 * The time by the clock or, while that is behind the project's latest change, just after that change. So what began with
 * a change has begun for every reader. Changes that a clock far ahead misdated count only while a fact has their time.
 */
export async function presentOf(session: Session, project: Project): Promise<Present> {
  const journal = session.sql.selectFrom("changes").select(["id", "at"]).where("project_id", "=", project.id);
  const latest = await journal.orderBy("id", "desc").limit(1).executeTakeFirst();
  const clock = Date.now();
  if (!latest || latest.at <= clock) return { now: clock, misdated: [] };
  const held = { now: latest.at + 1, misdated: [] };
  if (latest.at - clock <= DRIFT_MS) return held;

  const sound = await journal.where("at", "<=", clock).orderBy("id", "desc").limit(1).executeTakeFirst();
  const ahead = journal.where("id", ">", sound?.id ?? 0);
  const first = await ahead.orderBy("id").limit(1).executeTakeFirstOrThrow();
  // With a long history ahead of the clock, it is the clock that is wrong.
  if (latest.at - first.at > Math.max(DAY_MS, sound ? first.at - clock : 0)) return held;

  const times = new Set((await ahead.execute()).map(({ at }) => at));
  const facts = await new View(session, project).versions("facts").where("added_in", ">=", first.id).execute();
  const bounds = distinct(facts.flatMap((fact) => [fact.valid_from_ms, fact.valid_until_ms]));
  const misdated = bounds.filter((ms) => times.has(ms)).sort((a, b) => a - b);
  return { now: misdated.length > 0 ? held.now : clock, misdated };
}

/** The present for a write, under the project's lock. Misdated times move to just before it, and keep their order. */
export async function presentForWrite(
  session: Session,
  project: Project,
  followers: readonly Follower[],
): Promise<number> {
  const { now, misdated } = await presentOf(session, project);
  if (misdated.length === 0) return now;
  const view = new View(session, project);
  const moved = new Map<number | null, number>(misdated.map((ms, index) => [ms, view.now - misdated.length + index]));
  function redated(fact: Fact): Fact {
    const [from, until] = [moved.get(fact.valid_from_ms), moved.get(fact.valid_until_ms)];
    const begun = from === undefined ? fact : { ...fact, ...startingAt(moment(from)) };
    return until === undefined ? begun : { ...begun, ...endingAt(moment(Math.max(until, startOf(begun)))) };
  }
  const rewriter = new Rewriter(view);
  await rewriter.each("facts", (versions) => versions.map(redated));
  for (const follow of followers) await follow(view, rewriter.delta);
  return view.now;
}
