import { z } from "zod";
import { CairnError } from "../../base/errors.ts";
import { count, quoted, shellWord } from "../../base/text.ts";
import type { Session } from "../../db/database.ts";
import { type Caller, defineOp } from "../../ops/define.ts";
import { FOLDER_NEWS } from "../../ops/folders.ts";
import { mayUse } from "../../ops/project-access.ts";

const MOST_NEWS = 20;

/** A folder that only reads is never recorded, so this is the only word of it. */
export const NEWCOMER = "This folder is new to this project, whose git remote or path it claims. Tell the user.";

const shownFolder = z.object({
  id: z.string(),
  project: z.string(),
  path: z.string().optional(),
  machine: z.string().optional(),
  user: z.string().optional(),
  origin: z.string().optional(),
  at: z.string().describe("When it first wrote from there, with that remote"),
  news: z.enum(FOLDER_NEWS).optional().describe("Until the owner accepts it: it joined, moved or changed its remote"),
  twin: z.string().optional().describe("Another project with a folder of the same remote"),
});
type ShownFolder = z.output<typeof shownFolder>;

export const folderNewsField = z
  .array(shownFolder)
  .optional()
  .describe("For the owner, folders of any project that joined, moved or changed their remote");

async function listFolders({ sql }: Session, onlyNews: boolean): Promise<ShownFolder[]> {
  const rows = await sql
    .selectFrom("folders")
    .selectAll()
    .select((eb) => [
      eb.selectFrom("projects").select("name").whereRef("projects.id", "=", "folders.project_id").as("project"),
      eb
        .selectFrom("folders as other")
        .innerJoin("projects", "projects.id", "other.project_id")
        .select((inner) => inner.fn.min("projects.name").as("name"))
        .whereRef("other.origin_key", "=", "folders.origin_key")
        .whereRef("other.project_id", "!=", "folders.project_id")
        .as("twin"),
    ])
    .$if(onlyNews, (all) => all.where("news", "in", FOLDER_NEWS))
    .execute();
  return rows
    .sort((a, b) => b.at - a.at)
    .map((row) => ({
      id: row.id,
      project: row.project ?? "",
      path: row.path ?? undefined,
      machine: row.machine ?? undefined,
      user: row.user_name ?? undefined,
      origin: row.origin ?? undefined,
      at: new Date(row.at).toISOString(),
      news: row.news ?? undefined,
      twin: row.twin ?? undefined,
    }));
}

/** The newest that the owner has yet to accept. No one else is told of other people's paths and machines. */
export async function folderNews(session: Session, caller: Caller): Promise<ShownFolder[] | undefined> {
  if (caller.role !== "owner") return undefined;
  const news = (await listFolders(session, true)).filter(({ project }) => mayUse(caller, { name: project }));
  return news.length > 0 ? news.slice(0, MOST_NEWS) : undefined;
}

const VERBS = { joined: "joined", moved: "moved here, and keeps", remote: "changed its remote, and keeps" };

function folderLine({ id, project, path, machine, user, origin, at, news, twin }: ShownFolder): string {
  const where = [path ? quoted(path) : "Any clone", machine && `on ${quoted(machine)}`, user && `of ${quoted(user)}`];
  const what = `${news ? VERBS[news] : "has"} project ${quoted(project)}`;
  const merge =
    twin && ` So has ${quoted(twin)}. To join them: cairn project merge ${shellWord(project)} ${shellWord(twin)}`;
  const remote = origin ? ` It has the remote ${quoted(origin)}.${merge ?? ""}` : "";
  return `[${id}] ${where.filter(Boolean).join(" ")} ${what} (${at.slice(0, 10)}).${remote}`;
}

export function folderNewsLines(news: ShownFolder[] = []): string[] {
  if (news.length === 0) return [];
  return [
    ...news.map(folderLine),
    "A folder can claim any remote. If these are right, accept them in the console's inbox, or run (through a server, with an owner's token in CAIRN_TOKEN): cairn project folders --accept",
  ];
}

export const projectFolders = defineOp({
  name: "project_folders",
  summary: "List the repositories' folders that have written to each project, and accept or detach them.",
  access: "owner",
  storeWide: true,
  idempotent: true,
  cli: { command: "project folders", examples: ["", "--accept", "--detach k3JdW0q9xA"] },
  input: z.object({
    accept: z.boolean().optional().describe("Stop telling of those that have joined, moved or changed their remote"),
    ids: z.array(z.string()).optional().describe("With accept, only the folders with these ids"),
    detach: z
      .string()
      .optional()
      .describe("The id of a folder that is to find its project anew, by its remote or path"),
  }),
  output: z.object({ folders: z.array(shownFolder), accepted: z.int().optional() }),
  run: ({ accept, ids, detach }, { runtime }) =>
    runtime.db[accept || detach !== undefined ? "write" : "read"](async (session) => {
      const { sql } = session;
      const before = await listFolders(session, false);
      if (detach !== undefined) {
        if (!before.some(({ id }) => id === detach)) {
          const fix = "`cairn project folders` lists them, each with its id.";
          throw new CairnError("unknown_folder", {
            kind: "not_found",
            message: `There is no folder ${quoted(detach)}.`,
            fix,
          });
        }
        await sql.deleteFrom("folders").where("id", "=", detach).execute();
      }
      const left = before.filter(({ id }) => id !== detach);
      if (!accept) return { folders: left };
      const accepted = left.filter(({ id, news }) => news && (ids?.includes(id) ?? true));
      for (const { id } of accepted)
        await sql.updateTable("folders").set({ news: null }).where("id", "=", id).execute();
      return {
        folders: left.map((folder) => (accepted.includes(folder) ? { ...folder, news: undefined } : folder)),
        accepted: accepted.length,
      };
    }),
  text: ({ folders, accepted }) =>
    [
      ...(folders.length > 0 ? folders.map(folderLine) : ["No repository has written here yet."]),
      ...(accepted === undefined ? [] : [`Accepted ${count(accepted, "folder")}.`]),
    ].join("\n"),
});
