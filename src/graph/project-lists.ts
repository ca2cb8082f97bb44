// A store may have a project for each of a million users, so whatever runs often reads only some of them, by an index.

import { type SelectQueryBuilder, sql } from "kysely";
import { isUsers, USERS } from "../base/users.ts";
import type { Database, Session, Tables } from "../db/database.ts";
import { ORDINARY, type Project } from "./schema.ts";

const LAST_CHARACTER = "\u{10FFFF}";
/** A check that nobody asked to go through every user looks at this many. */
const FEW_USERS = 100;
const PAGE = 100;

type Projects = SelectQueryBuilder<Tables, "projects", Project>;

const all = (session: Session): Projects => session.sql.selectFrom("projects").selectAll();

/** By name, the projects that are no user's. Those of the users that are named in `also` follow. */
export async function ordinaryProjects(session: Session, also: readonly string[] = []): Promise<Project[]> {
  const ordinary = await all(session)
    .where(sql.raw<boolean>(`(${ORDINARY})`))
    .orderBy("name")
    .execute();
  const named = also.filter(isUsers);
  if (named.length === 0) return ordinary;
  return [...ordinary, ...(await all(session).where("name", "in", named).where("old_name", "=", 0).execute())];
}

const beginningWith = (session: Session, start: string): Projects =>
  all(session)
    .where("name", ">=", start)
    .where("name", "<", start + LAST_CHARACTER);

/** The users' projects in which `start` follows the prefix. */
export const userProjects = (session: Session, start = ""): Projects =>
  beginningWith(session, USERS + start).where("old_name", "=", 0);

/** It counts names, and takes away the older projects that have such a one, so that it need only read the index. */
export async function countUsers(session: Session): Promise<number> {
  const { n } = await beginningWith(session, USERS)
    .clearSelect()
    .select((eb) => eb.fn.countAll<number>().as("n"))
    .executeTakeFirstOrThrow();
  return n && n - (await ordinaryProjects(session)).filter(({ name }) => isUsers(name)).length;
}

/** The ordinary projects, those named in `also` and the first few users', with how many users that leaves out. */
export async function withFewUsers(
  session: Session,
  also: readonly string[] = [],
): Promise<{ projects: Project[]; skipped: number }> {
  const few = await userProjects(session).orderBy("name").limit(FEW_USERS).execute();
  const projects = await ordinaryProjects(session, [...also, ...few.map(({ name }) => name)]);
  const users = projects.filter(({ name, old_name }) => !old_name && isUsers(name));
  return { projects, skipped: (await countUsers(session)) - users.length };
}

/** A column that has few values, and an index on it and the id. */
type State = "settled" | "derived";

/**
 * The projects of which a column makes `isWanted` true, in the order of that column, read a page at a time. Each unwanted
 * value is passed with one seek, however many projects have it.
 */
export async function* projectsBy(
  db: Database,
  column: State,
  isWanted: (project: Project) => boolean,
  after?: Project,
): AsyncGenerator<Project> {
  for (let last = after; ; ) {
    const page = await db.read((session) => nextPage(session, column, isWanted, last));
    if (page.length === 0) return;
    yield* page;
    last = page.at(-1);
  }
}

async function nextPage(
  session: Session,
  column: State,
  isWanted: (project: Project) => boolean,
  after?: Project,
): Promise<Project[]> {
  const ordered = all(session).orderBy(column).orderBy("id");
  const pageOf = (value: string, id: number): Promise<Project[]> =>
    ordered
      .where(sql<boolean>`(${sql.ref(column)}, id) > (${value}, ${id})`)
      .where(column, "<=", value)
      .limit(PAGE)
      .execute();
  const rest = after ? await pageOf(after[column], after.id) : [];
  if (rest.length > 0) return rest;
  for (let passed = after?.[column]; ; ) {
    const later = passed === undefined ? ordered : ordered.where(column, ">", passed);
    const first = await later.limit(1).executeTakeFirst();
    if (!first) return [];
    if (isWanted(first)) return pageOf(first[column], 0);
    passed = first[column];
  }
}
