import { createHash } from "node:crypto";
import { CairnError } from "../base/errors.ts";
import { checkSize } from "../base/limits.ts";
import { quoted, some } from "../base/text.ts";
import { isUsers } from "../base/users.ts";
import type { Session } from "../db/database.ts";
import { ordinaryProjects } from "./project-lists.ts";
import type { Project } from "./schema.ts";

const TAGS = 26 * 26;
const PROJECT_LIST = "projects";

/** The two letters that the name gives or, if a project has or had those, the next that are free. */
function tagFor(name: string, taken: ReadonlySet<string>): string {
  const [first = 0, second = 0] = createHash("sha256").update(name).digest();
  for (let pair = (first % 26) * 26 + (second % 26); ; pair = (pair + 1) % TAGS) {
    const tag = String.fromCharCode(97 + Math.floor(pair / 26), 97 + (pair % 26));
    if (!taken.has(tag)) return tag;
  }
}

/** A project that has not been written to yet. No row has project 0, so it reads as empty. */
export function unsavedProject(name: string, takenTags: ReadonlySet<string> = new Set()): Project {
  return {
    id: 0,
    name,
    tag: tagFor(name, takenTags),
    counter: 0,
    policy: "open",
    has_pins: 0,
    has_rejections: 0,
    single_valued: "[]",
    created_at: Date.now(),
    derived: "{}",
    old_name: 0,
    settled: "",
  };
}

/** With `lock`, no other write to the project can begin until this transaction ends. */
export function findProject(session: Session, name: string, { lock = false } = {}): Promise<Project | undefined> {
  const query = session.sql.selectFrom("projects").selectAll().where("name", "=", name);
  return (lock ? session.locked(query) : query).executeTakeFirst();
}

/** Held by whatever adds, renames or removes a project. */
export function lockProjectList(session: Session): Promise<void> {
  return session.lock(PROJECT_LIST);
}

/** Every one, of which there may be millions. For less, see project-lists.ts. */
export function listProjects({ sql }: Session): Promise<Project[]> {
  return sql.selectFrom("projects").selectAll().orderBy("name").execute();
}

/** The next id that no project has or had, and that no other transaction is about to give out. */
async function claimId(session: Session): Promise<number> {
  const living = session.sql.selectFrom("projects").select((eb) => eb.fn.max("id").as("id"));
  const deleted = session.sql.selectFrom("deleted_projects").select((eb) => eb.fn.max("id").as("id"));
  const last = async (): Promise<number> =>
    Math.max(...(await living.unionAll(deleted).execute()).map(({ id }) => id ?? 0));
  for (let id = (await last()) + 1; ; id++) {
    if (!(await session.tryLock(`project id ${id}`))) continue;
    // Whoever held it may have committed since it was read.
    const taken = await last();
    if (taken < id) return id;
    id = taken;
  }
}

/** Those of the newest ordinary projects, then of the deleted. One is always left free. */
async function takenTags(session: Session): Promise<Set<string>> {
  const living = (await ordinaryProjects(session)).sort((a, b) => b.id - a.id);
  const deleted = await session.sql
    .selectFrom("deleted_projects")
    .select("tag")
    .orderBy("id", "desc")
    .limit(TAGS)
    .execute();
  return new Set([...living, ...deleted].slice(0, TAGS - 1).map(({ tag }) => tag));
}

/** The project, locked, and created if it is not there. */
export async function ensureProject(session: Session, name: string): Promise<Project> {
  checkSize("name", name, "the project's name");
  const ofUser = isUsers(name);
  // Any number of users may be at their first write, so each holds the list only against those who change the rest of it.
  await session.lock(PROJECT_LIST, { shared: ofUser });
  if (ofUser) await session.lock(`project ${name}`);
  const existing = await findProject(session, name, { lock: true });
  if (existing) return existing;
  const id = await claimId(session);
  const project = {
    ...unsavedProject(name),
    id,
    // Users outnumber tags. With the id in it, a user who was erased and comes back seldom has the old one.
    tag: ofUser ? tagFor(`${name} ${id}`, new Set()) : tagFor(name, await takenTags(session)),
    derived: JSON.stringify({ versions: session.schema.derivedVersions }),
  };
  await session.insert("projects", [project]);
  return project;
}

export function unknownProject(name: string, known: string[]): CairnError {
  return new CairnError("unknown_project", {
    kind: "not_found",
    message: `There is no project ${quoted(name)}. Known projects: ${some(known.map(quoted), 50) || "none"}.`,
    fix: "Name one of those, or leave project out. Naming a project does not make it: the owner does, with `cairn project create`.",
    details: { known },
  });
}

export async function declareSingleValued({ sql }: Session, project: Project, predicates: string[]): Promise<Project> {
  const single_valued = JSON.stringify(predicates);
  await sql.updateTable("projects").set({ single_valued }).where("id", "=", project.id).execute();
  return { ...project, single_valued };
}

export async function updateControl(
  { session, project }: { session: Session; project: Project },
  patch: Partial<Pick<Project, "policy" | "has_pins" | "has_rejections" | "counter" | "derived">>,
): Promise<void> {
  await session.sql
    .updateTable("projects")
    .set({ ...patch, settled: "" })
    .where("id", "=", project.id)
    .execute();
  Object.assign(project, patch);
}

/** Has background work look at a project again, after a change outside its journal. The caller holds its lock. */
export async function unsettle({ sql }: Session, id: number): Promise<void> {
  await sql.updateTable("projects").set({ settled: "" }).where("id", "=", id).execute();
}

/** What of a project's row differs whenever the project has changed, and only then. */
export const markOf = ({ settled: _, ...project }: Project): string => JSON.stringify(project);

export async function renameProject({ sql }: Session, project: Project, name: string, old_name = 0): Promise<void> {
  await sql.updateTable("projects").set({ name, old_name }).where("id", "=", project.id).execute();
}

/** Removes a project and every row of it, history included. Gives false if it had none, and never had a change. */
export async function deleteProject(session: Session, project: Project): Promise<boolean> {
  let held = project.counter > 0;
  for (const { name, key } of session.schema.tables) {
    if (key[0] !== "project_id") continue;
    const table = name as "changes";
    // A job or a run's log holds text without being a change.
    const rows = session.sql.selectFrom(table).select("project_id").where("project_id", "=", project.id);
    held ||= (await rows.limit(1).execute()).length > 0;
    await session.sql.deleteFrom(table).where("project_id", "=", project.id).execute();
  }
  await session.substrings.clear(project.id);
  await session.neighbours?.drop(project.id);
  await session.sql.deleteFrom("projects").where("id", "=", project.id).execute();
  if (project.counter > 0) await session.insert("deleted_projects", [{ id: project.id, tag: project.tag }]);
  return held;
}

/** Begins the name of each member's private project. */
export const MEMBERS = "members/";

/** The member whose private project this is, if it is one. */
export const privateTo = ({ name, old_name }: Project): string | undefined =>
  !old_name && name.startsWith(MEMBERS) ? name.slice(MEMBERS.length) : undefined;
