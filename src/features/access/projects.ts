import { z } from "zod";
import { CairnError, invalid } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { count, quoted, some } from "../../base/text.ts";
import { escapeId, isUsers } from "../../base/users.ts";
import type { Session } from "../../db/database.ts";
import { cleanFiles, requestScrub } from "../../db/scrub.ts";
import type { Graph } from "../../graph/graph.ts";
import { userProjects } from "../../graph/project-lists.ts";
import {
  deleteProject,
  ensureProject,
  findProject,
  lockProjectList,
  renameProject,
  unknownProject,
} from "../../graph/projects.ts";
import type { Project } from "../../graph/schema.ts";
import { moveJobsFrom, releaseJobsFrom } from "../../jobs/store.ts";
import { defineOp, limited } from "../../ops/define.ts";
import { renameFolders } from "../../ops/folders.ts";
import { hasReceipts, moveReceipts } from "../../ops/idempotency.ts";
import { holdsStore, isMembers, isReserved, refuseReserved, requireWellNamed } from "../../ops/project-access.ts";
import { projectsOf } from "./tables.ts";

export const projectName = limited("name")
  .regex(
    /^(?!auto$)[^\s\p{Cc}](?:\P{Cc}*[^\s\p{Cc}])?$/u,
    'must not be blank or "auto", begin or end with a space, or hold control characters',
  )
  .meta({ limit: "name" });

const USERS_A_PAGE = 100;

const named = z.object({ name: z.string() });

export async function requireProject(session: Session, graph: Graph, name: string): Promise<Project> {
  await lockProjectList(session);
  const project = await findProject(session, name, { lock: true });
  if (project && graph.scope.visible?.(project)) return project;
  throw unknownProject(
    name,
    (await graph.projectNames(session)).filter((known) => known !== name),
  );
}

/** The project, if any, that has a name which is to be given out. A reserved name is refused, whether it is in use or not. */
export async function findNameable(session: Session, name: string): Promise<Project | undefined> {
  await lockProjectList(session);
  const project = await findProject(session, name);
  if (!project?.old_name) refuseReserved(name);
  return project;
}

/** Tokens follow a project to its new name, and do not pass to a later project that takes the old one. */
async function moveGrants({ sql }: Session, from: string, to: string | undefined): Promise<void> {
  for (const token of await sql.selectFrom("tokens").selectAll().execute()) {
    const projects = projectsOf(token);
    if (!projects?.includes(from)) continue;
    const moved = distinct(projects.map((name) => (name === from ? to : name)));
    await sql
      .updateTable("tokens")
      .set({ projects: JSON.stringify(moved) })
      .where("id", "=", token.id)
      .execute();
  }
}

/** Renames it in all that knows it by name. */
export async function renameWithGrants(session: Session, project: Project, to: string): Promise<void> {
  await renameProject(session, project, to);
  await moveGrants(session, project.name, to);
  await moveReceipts(session, project.name, to);
  await moveJobsFrom(session, project.name, to);
  await renameFolders(session, project, to);
}

/** Deletes the project, if it was ever saved, and all that knows it by name. Gives whether that leaves text in the files. */
export async function removeProject(
  session: Session,
  name: string,
  project: Project | undefined,
  notice: (text: string) => void,
): Promise<boolean> {
  const held = project && (await deleteProject(session, project));
  const cancelled = project ? await releaseJobsFrom(session, project) : [];
  if (cancelled.length > 0)
    notice(`Cancelled unfinished work that its policy bound in other projects: job ${some(cancelled)}.`);
  await moveGrants(session, name, undefined);
  const replied = await hasReceipts(session, name);
  await moveReceipts(session, name, undefined);
  if (!held && !replied && cancelled.length === 0) return false;
  await requestScrub(session);
  return true;
}

export const projectList = defineOp({
  name: "project_list",
  summary: "List the projects. Those of an app's users are counted, and listed on request.",
  access: "reader",
  storeWide: true,
  cli: { command: "project list", examples: ["", "--users mira"] },
  input: z.object({
    users: z
      .string()
      .optional()
      .describe("List instead the projects of the users whose id begins with this, which may be empty"),
    after: z.string().optional().describe("With users: the last reply's next"),
  }),
  output: z.object({
    projects: z.array(named),
    users: z.int().optional().describe("How many users have a project. Absent if none has, or if they were asked for"),
    next: z.string().optional().describe("Present if more users match"),
  }),
  run: ({ users, after = "" }, { runtime, graph }) =>
    runtime.db.read(async (session) => {
      if (users === undefined) {
        const names = await graph.projectNames(session);
        return { projects: names.map((name) => ({ name })), users: await graph.users(session) };
      }
      const found = await userProjects(session, escapeId(users))
        .where("name", ">", after)
        .$if(!graph.seesUsers, (query) => query.where("name", "in", graph.scope.granted ?? []))
        .orderBy("name")
        .limit(USERS_A_PAGE + 1)
        .execute();
      const projects = found.slice(0, USERS_A_PAGE).map(({ name }) => ({ name }));
      return { projects, next: found.length > USERS_A_PAGE ? projects.at(-1)?.name : undefined };
    }),
  text: ({ projects, users, next }) =>
    [
      ...projects.map(({ name }) => name),
      ...(users ? [`And those of ${count(users, "user")}. To list them, add --users ""`] : []),
      ...(next ? [`For more, add --after ${quoted(next)}`] : []),
    ].join("\n") || "No projects.",
});

export const projectCreate = defineOp({
  name: "project_create",
  summary: "Begin a project: a separate graph with its own history.",
  access: "agent",
  storeWide: true,
  idempotent: true,
  cli: { command: "project create", args: ["name"], examples: ["billing"] },
  input: z.object({ name: projectName }),
  output: named.extend({ created: z.boolean().describe("False if it was there already") }),
  run: ({ name }, { runtime }) =>
    runtime.db.write(async (session) => {
      const created = !(await findNameable(session, name));
      await ensureProject(session, name);
      return { name, created };
    }),
  text: ({ name, created }) =>
    created ? `Created project ${quoted(name)}.` : `Project ${quoted(name)} exists already.`,
});

export const projectRename = defineOp({
  name: "project_rename",
  summary: "Rename a project. Its ids, history and tokens stay with it.",
  access: "owner",
  storeWide: true,
  cli: { command: "project rename", args: ["name", "newName"], examples: ["billing payments"] },
  input: z.object({ name: z.string(), newName: projectName }),
  output: named,
  run: ({ name, newName }, { runtime, graph, caller, notice }) =>
    runtime.db.write(async (session) => {
      const project = await requireProject(session, graph, name);
      if (name === newName) return { name };
      // The store's owner may pass a private project on, as when its user's name has changed.
      const passesOn = isReserved(project) && [name, newName].every(isMembers);
      // And may give an app's user a project that is no member's.
      const becomesUsers = isUsers(newName) && !isMembers(name);
      const staysPrivate = holdsStore(caller) && (passesOn || becomesUsers);
      requireWellNamed(newName);
      if (await (staysPrivate ? findProject : findNameable)(session, newName)) {
        throw new CairnError("name_taken", {
          kind: "conflict",
          message: `Nothing was changed: there is already a project named ${quoted(newName)}.`,
          fix: "Choose another name.",
        });
      }
      await renameWithGrants(session, project, newName);
      if (isReserved(project) && !staysPrivate)
        notice("It is private no more: every token that is for all projects can use it.");
      notice("Change --project wherever it gives the old name, or that Cairn will begin an empty project by it.");
      return { name: newName };
    }),
  text: ({ name }) => `The project is now ${quoted(name)}.`,
});

export const projectDelete = defineOp({
  name: "project_delete",
  summary: "Delete a project with all its history. This cannot be undone.",
  access: "owner",
  storeWide: true,
  destructive: true,
  cli: { command: "project delete", args: ["name"], examples: ["scratch --confirm"] },
  input: z.object({
    name: z.string(),
    confirm: z.boolean().optional().describe("Needed unless it has never held anything"),
  }),
  output: named,
  async run({ name, confirm }, { runtime, graph, notice }) {
    const leavesText = await runtime.db.write(async (session) => {
      const project = await requireProject(session, graph, name);
      if (project.counter > 0 && !confirm) {
        throw invalid(
          `Nothing was deleted: ${quoted(name)} holds memories, and deleting it cannot be undone.`,
          "If you are sure, set confirm.",
        );
      }
      return removeProject(session, name, project, notice);
    });
    if (leavesText) await cleanFiles(runtime.db, notice);
    return { name };
  },
  text: ({ name }) => `Deleted project ${quoted(name)}.`,
});
