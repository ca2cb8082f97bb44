import { quoted } from "../base/text.ts";
import type { Database, Session } from "../db/database.ts";
import { upgradedMeanwhile } from "../db/format.ts";
import { letOthersWrite } from "../db/pacing.ts";
import { Audit, type AuditStep, type Derived } from "./derived.ts";
import { projectsBy } from "./project-lists.ts";
import { unsettle, updateControl } from "./projects.ts";
import type { Project } from "./schema.ts";
import { View } from "./view.ts";

/** Over too soon to be worth reporting on. */
const FEW_STEPS = 8;

/** Finds a project by its id, as it may be renamed meanwhile. Nothing if it has been deleted. */
export async function viewOf(session: Session, { id }: Project, { lock = false } = {}): Promise<View | undefined> {
  const query = session.sql.selectFrom("projects").selectAll().where("id", "=", id);
  const project = await (lock ? session.locked(query) : query).executeTakeFirst();
  if (project && lock) requireDerivedVersions(session, project);
  return project && new View(session, project);
}

/**
 * For each of its tables, how many entries differ from the rows. A step reads one snapshot, so other writers cannot
 * make it see a difference. Only a step that finds one takes the lock, and it then looks again as it mends.
 */
export async function auditProject(
  db: Database,
  project: Project,
  derived: Derived,
  { mend = false, onStep }: { mend?: boolean; onStep?(done: number, total: number): void } = {},
): Promise<Map<string, number>> {
  const take = (step: AuditStep, mends: boolean): Promise<Map<string, number>> =>
    db[mends ? "write" : "readLong"](async (session) => {
      const view = await viewOf(session, project, { lock: mends });
      if (!view) return new Map();
      const audit = new Audit(view, { mends });
      await step(audit);
      if (mends) await unsettle(session, project.id);
      return audit.wrong;
    });

  const steps = await db.readLong(async (session) => {
    const view = await viewOf(session, project);
    return view ? derived.steps(view) : [];
  });
  const wrong = new Map<string, number>();
  for (const [done, step] of steps.entries()) {
    if (steps.length > FEW_STEPS) onStep?.(done, steps.length);
    let found = await take(step, false);
    if (mend && found.size > 0) {
      found = await take(step, true);
      await letOthersWrite();
    }
    for (const [table, entries] of found) wrong.set(table, (wrong.get(table) ?? 0) + entries);
  }
  return wrong;
}

/** What a project's row records of its derived data. */
interface DerivedState {
  /** By name, the version that its writers must keep. */
  versions: Record<string, number>;
  /** Those that have yet to be brought to that version. */
  unfinished: string[];
  /** New whenever a restore replaces the project. */
  generation?: string;
}

const stateOf = ({ derived }: Project): DerivedState => ({ versions: {}, unfinished: [], ...JSON.parse(derived) });

/** What a process remembers of a project, or of its derived data, holds only while this stays the same. */
export const cacheKeyOf = (project: Project): string =>
  `${project.id} ${project.created_at} ${stateOf(project).generation}`;

export const withGeneration = (project: Project, generation: string): string =>
  JSON.stringify({ ...stateOf(project), generation });

/** Refuses a write whose followers would keep an index in a form that a newer Cairn has left behind. */
export function requireDerivedVersions({ schema }: Session, project: Project): void {
  if (
    Object.entries(stateOf(project).versions).some(
      ([name, version]) => version > (schema.derivedVersions[name] ?? version),
    )
  )
    throw upgradedMeanwhile(`the indexes of project ${quoted(project.name)}`);
}

export const isNewer = (project: Project, { name, version }: Derived): boolean =>
  (stateOf(project).versions[name] ?? 0) > version;

export function isOutdated(project: Project, { name, version }: Derived): boolean {
  const { versions, unfinished } = stateOf(project);
  return (versions[name] ?? 0) < version || (versions[name] === version && unfinished.includes(name));
}

/** Brings derived data that is new, or of an older version, up to date. Others may write meanwhile, or do the same. */
export async function rebuildOutdated(db: Database, all: readonly Derived[], signal?: AbortSignal): Promise<void> {
  for await (const project of projectsBy(db, "derived", (found) => all.some((one) => isOutdated(found, one)))) {
    const record = (some: readonly Derived[], { done }: { done: boolean }): Promise<void> =>
      db.write(async (session) => {
        const view = await viewOf(session, project, { lock: true });
        if (!view) return;
        const { versions, unfinished, generation } = stateOf(view.project);
        const due = some.filter((one) => isOutdated(view.project, one));
        const others = unfinished.filter((name) => !due.some((one) => one.name === name));
        for (const { name, version } of due) versions[name] = version;
        const state: DerivedState = {
          versions,
          generation,
          unfinished: done ? others : [...others, ...due.map(({ name }) => name)],
        };
        await updateControl(view, { derived: JSON.stringify(state) });
      });
    const outdated = all.filter((one) => isOutdated(project, one));
    // First, so that no older process writes the old form into a part that is done.
    if (outdated.length > 0) await record(outdated, { done: false });
    for (const derived of outdated) {
      await auditProject(db, project, derived, { mend: true, onStep: () => signal?.throwIfAborted() });
      await record([derived], { done: true });
    }
  }
}
