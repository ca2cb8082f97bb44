// Which project a repository's folder belongs to. A folder is recorded by its first write, since a read may write nothing.
import { digest } from "../base/text.ts";
import type { Session } from "../db/database.ts";
import { defineTable, integer, name, opaque, type RowOf, type RowsOf } from "../db/table.ts";
import { findProject, lockProjectList } from "../graph/projects.ts";
import type { Project } from "../graph/schema.ts";
import { isPath, type Repository } from "../settings/repository.ts";
import { PERSONAL } from "../settings/settings.ts";
import type { Caller } from "./define.ts";

export const FOLDER_NEWS = ["joined", "moved", "remote"] as const;

/** Rows are found by digests, so that erasing a word from a path or a remote parts no folder from its project. */
export const folders = defineTable({
  name: "folders",
  holds: "work",
  columns: {
    project_id: integer(),
    id: opaque(),
    path: name().nullable(),
    machine: name().nullable(),
    user_name: name().nullable(),
    origin: name().nullable(),
    /** A row with no machine stands for the name of a project that was merged or imported into this one. */
    path_key: opaque().nullable(),
    machine_key: opaque().nullable(),
    user_key: opaque().nullable(),
    origin_key: opaque().nullable(),
    mark: opaque().nullable(),
    /** What the owner has yet to accept. */
    news: opaque<(typeof FOLDER_NEWS)[number]>().nullable(),
    at: integer(),
  },
  key: ["project_id", "id"],
  indexes: {
    folders_by_path: "(path_key)",
    folders_by_origin: "(origin_key)",
    folders_by_mark: "(mark)",
    folders_by_news: "(news)",
  },
});
type Folder = RowOf<typeof folders.columns>;

export const foldersDdl = `
  CREATE TABLE folders (project_id INTEGER NOT NULL, id TEXT NOT NULL, path TEXT, machine TEXT, user_name TEXT, origin TEXT,
    path_key TEXT, machine_key TEXT, user_key TEXT, origin_key TEXT, mark TEXT, news TEXT, at INTEGER NOT NULL,
    PRIMARY KEY (project_id, id));
  CREATE INDEX folders_by_path ON folders (path_key);
  CREATE INDEX folders_by_origin ON folders (origin_key);
  CREATE INDEX folders_by_mark ON folders (mark);
  CREATE INDEX folders_by_news ON folders (news);`;

declare module "../db/database.ts" {
  interface Tables extends RowsOf<[typeof folders]> {}
}

/** Begins the name of a remote's project, so that no remote can spell the name of any other. */
const GIT = "git:";

/** A person's own memory is no repository's, even if the owner renames or merges one into it. */
const isPersons = (project: string): boolean => project === PERSONAL || /^(me$|members\/|users\/)/.test(project);

/** What its project is called unless it has moved or been renamed, for a command that cannot ask the store. */
export const usualNames = ({ path, origin }: Repository): string[] => (origin ? [GIT + origin, path] : [path]);

const keyOf = (text: string | undefined): string | null => (text === undefined ? null : digest(text));

/** A repository, and who says that they stand in it. */
export interface Claim extends Repository, Pick<Caller, "user" | "remote"> {}

/** On a server, a path means nothing without whose it is. */
const qualified = (path: string, { remote, user, machine }: Claim): string =>
  remote ? `${path} (${user ? `${user}@` : ""}${machine})` : path;

function rowOf(claim: Claim): Omit<Folder, "project_id" | "news" | "at"> {
  const { path, machine, machineId, user, origin, mark } = claim;
  const disk = machineId ? `${machine}#${machineId}` : machine;
  return {
    id: digest(JSON.stringify([user, disk, path]), 10).replace(/^-/, "_"),
    path,
    machine,
    user_name: user ?? null,
    origin: origin ?? null,
    path_key: keyOf(path),
    machine_key: keyOf(disk),
    user_key: keyOf(user),
    origin_key: keyOf(origin && isPath(origin) ? `${machine} ${origin}` : origin),
    mark: mark ?? null,
  };
}

export interface Found {
  project: string;
  /** The folder's earlier record in that project. */
  earlier?: Folder;
  /** Nothing about it is left to record. */
  isRecorded: boolean;
  /** It has no record in a project that other folders have written to. */
  isNewcomer: boolean;
  /** A project has the folder's path for a name, but is not known to be this caller's. */
  hasNamesake?: boolean;
}

/** Whose the folders and projects are that came with the store, and so name no user: who was given the first owner's token. */
async function founderKey({ sql }: Session): Promise<string | null> {
  const owners = sql.selectFrom("tokens").select("user_name").where("role", "=", "owner");
  return keyOf((await owners.orderBy("created_at").limit(1).executeTakeFirst())?.user_name);
}

async function hasFolders({ sql }: Session, { id }: Project): Promise<boolean> {
  return !!(await sql.selectFrom("folders").select("id").where("project_id", "=", id).limit(1).executeTakeFirst());
}

/** The first of these that `allowed` passes: the folder's own project, its path's, its remote's, or a new one. */
export async function projectOf(session: Session, claim: Claim, allowed: (project: string) => boolean): Promise<Found> {
  const now = rowOf(claim);
  const keys = (["path_key", "origin_key", "mark"] as const).filter((key) => now[key] !== null);
  const related = await session.sql
    .selectFrom("folders")
    .selectAll()
    .select((eb) => eb.selectFrom("projects").select("name").whereRef("projects.id", "=", "project_id").as("project"))
    .where((eb) => eb.or(keys.map((key) => eb(key, "=", now[key]))))
    .$narrowType<{ project: string }>()
    .execute();
  const rows = related.filter(({ project }) => allowed(project) && !isPersons(project)).sort((a, b) => a.at - b.at);
  const isMarked = ({ mark }: Folder): boolean => mark !== null && mark === now.mark;
  const isKnown = rows.some((row) => row.id === now.id && isMarked(row));
  const isFounder = !claim.remote || (!isKnown && (await founderKey(session)) === now.user_key);
  const callers = rows.filter((row) =>
    row.user_key === null ? isFounder || isMarked(row) : !claim.remote || row.user_key === now.user_key,
  );
  // With another remote and another git folder, it is another repository that has taken the path.
  const atPath = callers.filter(
    ({ path_key, origin_key, mark }) =>
      path_key === now.path_key && (origin_key === null || origin_key === now.origin_key || mark === now.mark),
  );
  const earlier =
    callers.find(isMarked) ??
    atPath.find(({ machine_key }) => machine_key === now.machine_key || machine_key === null) ??
    // A record from before the move to a server has the host name alone, which must do on a disk that gives no marks.
    atPath.find(({ machine_key, mark }) => machine_key === keyOf(claim.machine) && mark === null && now.mark === null);
  if (earlier) {
    const isRecorded = earlier.id === now.id && earlier.origin_key === now.origin_key && earlier.mark === now.mark;
    return { project: earlier.project, earlier, isRecorded, isNewcomer: false };
  }

  const found = (project: string, isNewcomer = false): Found => ({ project, isRecorded: false, isNewcomer });
  /** Undefined if there is no such project. One from an earlier release, or from an import, has no folders. */
  const isTaken = async (named: string): Promise<boolean | undefined> => {
    const project = await findProject(session, named);
    return project && hasFolders(session, project);
  };
  const isPathTaken = allowed(claim.path) ? await isTaken(claim.path) : undefined;
  if (isPathTaken === false && isFounder) return found(claim.path);
  const anew = (project: string): Found => ({
    ...found(project),
    hasNamesake: claim.remote && isPathTaken !== undefined,
  });
  if (!claim.remote) {
    // Machines that open one database themselves share a path's project.
    const shared = atPath.find(({ user_key }) => user_key === null);
    if (shared) return found(shared.project, true);
  }
  if (claim.origin !== undefined) {
    const named = GIT + (isPath(claim.origin) ? qualified(claim.origin, claim) : claim.origin);
    const taken = allowed(named) ? await isTaken(named) : undefined;
    if (taken !== undefined) return found(named, taken);
    const clone = rows.find(({ origin_key }) => origin_key === now.origin_key);
    return clone ? found(clone.project, true) : anew(named);
  }
  for (let turn = 1; ; turn++) {
    const named = qualified(claim.path, claim) + (turn > 1 ? ` (${turn})` : "");
    if (!(await isTaken(named))) return anew(named);
  }
}

/** Notes that the folder has written, and gives what the owner is to hear of that. */
export async function recordFolder(
  session: Session,
  claim: Claim,
  allowed: (project: string) => boolean,
): Promise<Folder["news"]> {
  await lockProjectList(session);
  const { project: named, earlier, isRecorded, isNewcomer } = await projectOf(session, claim, allowed);
  const project = await findProject(session, named);
  if (!project || isRecorded) return null;
  const now = rowOf(claim);
  let news: Folder["news"] = null;
  if (!earlier) news = isNewcomer || (claim.remote && named === claim.path) ? "joined" : null;
  else if (earlier.origin_key !== now.origin_key && earlier.machine_key !== null) news = "remote";
  else if (earlier.path_key !== now.path_key) news = "moved";
  const replaced = [now.id, earlier?.id ?? now.id];
  await session.sql.deleteFrom("folders").where("project_id", "=", project.id).where("id", "in", replaced).execute();
  const at = earlier && !news ? earlier.at : Date.now();
  const unseen = earlier?.news === "joined" ? "joined" : (news ?? earlier?.news ?? null);
  await session.insert("folders", [{ ...now, project_id: project.id, news: unseen, at }]);
  return news;
}

/** A project that is given a path for a name is meant for the repository there, and no longer for one elsewhere. */
export async function renameFolders({ sql }: Session, { id }: Project, to: string): Promise<void> {
  if (!isPath(to)) return;
  const rows = sql.deleteFrom("folders").where("project_id", "=", id);
  await rows.where("origin_key", "is", null).where("path_key", "!=", keyOf(to)).execute();
}

/** The project's folders or, if it has none, a row that leads where its name does. */
async function foldersOf({ sql }: Session, { id, name: named }: Project): Promise<Folder[]> {
  const rows = await sql.selectFrom("folders").selectAll().where("project_id", "=", id).execute();
  const origin = named.startsWith(GIT) ? named.slice(GIT.length) : undefined;
  const path = isPath(named) ? named : undefined;
  if (rows.length > 0 || !(origin ?? path)) return rows;
  return [standIn(id, named, { path, origin })];
}

/** A row for a folder that has yet to write, on whichever machine. */
function standIn(project_id: number, seed: string, { path, origin, user }: Partial<Claim>): Folder {
  const where = { path: path ?? null, path_key: keyOf(path), origin: origin ?? null, origin_key: keyOf(origin) };
  const who = { machine: null, machine_key: null, user_name: user ?? null, user_key: keyOf(user) };
  return { ...where, ...who, mark: null, news: null, project_id, id: `m${digest(seed, 9)}`, at: Date.now() };
}

/**
 * Keeps a project that has a path for a name for the folder of the user who imported it, one folder for each store (`tag`)
 * that it came from. False if it was in use and is another's.
 */
export async function keepForImporter(
  session: Session,
  path: string,
  { user, tag, isNew }: { user: string; tag: string; isNew: boolean },
): Promise<boolean> {
  await lockProjectList(session);
  const project = await findProject(session, path);
  if (!project) return true;
  const rows = isNew ? [] : await foldersOf(session, project);
  const founder = await founderKey(session);
  if (!isNew && !rows.some(({ user_key }) => (user_key ?? founder) === keyOf(user))) return false;
  const kept = standIn(project.id, JSON.stringify([user, path, tag]), { path, user });
  await session.insert("folders", [...rows.filter(({ id }) => id !== kept.id), kept], ["project_id", "id"]);
  return true;
}

/** Whatever led to one project leads to the other from now on. */
export async function moveFolders(session: Session, from: Project, to: Project): Promise<void> {
  const rows = [...(await foldersOf(session, from)), ...(await foldersOf(session, to))];
  await session.sql.deleteFrom("folders").where("project_id", "in", [from.id, to.id]).execute();
  const moved = new Map(rows.map((row) => [row.id, { ...row, project_id: to.id }]));
  if (!isPersons(to.name)) await session.insert("folders", [...moved.values()]);
}

/** Whether some repository's folder belongs to the project. */
export async function hasFolder({ sql }: Session, { id }: Project): Promise<boolean> {
  const own = sql.selectFrom("folders").select("id").where("project_id", "=", id);
  return (await own.limit(1).executeTakeFirst()) !== undefined;
}
