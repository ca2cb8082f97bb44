import { CairnError } from "../../../../base/errors.ts";
import { distinct } from "../../../../base/lists.ts";
import type { Session } from "../../../../db/database.ts";
import { letOthersWrite } from "../../../../db/pacing.ts";
import { guardPolicy } from "../../../../graph/guard.ts";
import { deleteProject, ensureProject, findProject, lockProjectList } from "../../../../graph/projects.ts";
import { recordRestore, replaceProject, restoreRows } from "../../../../graph/restore.ts";
import type { Project } from "../../../../graph/schema.ts";
import { View } from "../../../../graph/view.ts";
import { jobsIn } from "../../../../jobs/store.ts";
import type { OpContext } from "../../../../ops/define.ts";
import { importPlaceOf, saveImportPlace } from "../../import-place.ts";
import { type ImportSummary, noAmounts } from "../../import-summary.ts";
import { draftName } from "./draft-name.ts";
import type { Batch } from "./file.ts";
import type { Survey } from "./survey.ts";

/**
 * Makes an unused project equal to the exported one, and gives nothing if the project is in use. The rows gather in a
 * draft project, which takes the name once it is whole: no one can write into half a history.
 */
export async function restore(survey: Survey, dryRun: boolean, context: OpContext): Promise<ImportSummary | undefined> {
  const { graph, notice, caller } = context;
  const { db } = graph.scope;
  const summary = { added: survey.amounts, known: noAmounts(), skipped: [] };
  const draft = new Draft(survey, context);
  if (!(await graph.read(({ session, project }) => isUnused(session, project)))) {
    if (!dryRun) await draft.discard();
    return undefined;
  }
  if (dryRun) {
    notice("The project is unused, so it would get the file's ids, history, standing and policy too.");
    return summary;
  }
  for await (const batch of survey.batches("Importing")) {
    if (!(await db.write((session) => draft.add(session, batch)))) return draft.discard();
    await letOthersWrite();
  }
  const published = await db.write((session) => draft.publish(session));
  if (!published) return draft.discard();
  if (draft.resumed) notice("This went on from where an earlier run had stopped.");
  if (survey.binding && caller.role !== "owner")
    notice("The owner's pins, rules, rejections or policy came with it, so undoing the import takes --as-owner.");
  return { ...published, ...summary };
}

/** No id has been given out in it, and no job is about to. */
async function isUnused(session: Session, project: Project | undefined): Promise<boolean> {
  if (!project) return true;
  if (project.counter > 0) return false;
  return !(await jobsIn(session, project.id).where("finished_at", "is", null).limit(1).executeTakeFirst());
}

class Draft {
  resumed = false;
  readonly #survey: Survey;
  readonly #context: OpContext;
  readonly #target: string;
  /** The same for each run of one import, which is how a later one resumes, and how two at once share the work. */
  readonly #name: string;
  /** The last line that this run knows to be stored. */
  #reached = 0;

  constructor(survey: Survey, context: OpContext) {
    this.#survey = survey;
    this.#context = context;
    this.#target = context.graph.scope.project;
    this.#name = draftName(survey.sha256, this.#target);
  }

  /** False if the target has come into use. */
  async add(session: Session, { table, rows }: Batch): Promise<boolean> {
    const opened = await this.#open(session);
    if (!opened) return false;
    const { view, line } = opened;
    const fresh = rows.filter((row) => row.line > line).map(({ row }) => row);
    this.resumed ||= fresh.length < rows.length;
    this.#reached = Math.max(line, rows.at(-1)?.line ?? 0);
    await restoreRows(view, this.#context.graph.scope.followers, table, fresh);
    await saveImportPlace(view, this.#name, { fingerprint: this.#survey.sha256, line: this.#reached });
    return true;
  }

  /** Nothing if the target has come into use. */
  async publish(session: Session): Promise<{ change?: string } | undefined> {
    const { author, operation } = this.#context.graph.scope;
    const { project: exported, tally, binding } = this.#survey;
    const unused = await ensureProject(session, this.#target);
    const { view } = (await this.#open(session)) ?? {};
    if (!view) return undefined;
    guardPolicy({ project: unused, byOwner: author.role === "owner" });

    // What was set on the target before it held anything still stands.
    const declared = distinct([exported, unused].flatMap(({ single_valued }) => JSON.parse(single_valued) as string[]));
    const policy = exported.policy === "open" ? unused.policy : exported.policy;
    await setProject(session, view.project, { policy, single_valued: JSON.stringify(declared) });
    await session.sql.deleteFrom("imports").where("project_id", "=", view.project.id).execute();
    await replaceProject(session, unused, view.project);
    if (Object.keys(tally).length === 0) return {};
    // Or an agent could lift the owner's rules by undoing the import that brought them.
    return { change: await recordRestore(view, binding ? { ...author, role: "owner" } : author, operation, tally) };
  }

  async discard(): Promise<undefined> {
    const { db } = this.#context.graph.scope;
    if (!(await db.read((session) => findProject(session, this.#name)))) return;
    await db.write(async (session) => {
      await lockProjectList(session);
      const draft = await findProject(session, this.#name, { lock: true });
      if (draft) await deleteProject(session, draft);
    });
  }

  /** The draft, locked, and the last line in it. */
  async #open(session: Session): Promise<{ view: View; line: number } | undefined> {
    await lockProjectList(session);
    if (!(await isUnused(session, await findProject(session, this.#target)))) return undefined;
    const { name: _, ...exported } = this.#survey.project;
    const project = await ensureProject(session, this.#name);
    await setProject(session, project, exported);
    const view = new View(session, project);
    const line = (await importPlaceOf(view, this.#name))?.line ?? 0;
    if (line >= this.#reached) return { view, line };
    throw new CairnError("import_undone", {
      kind: "conflict",
      message: `The import has stopped: its draft, the project ${this.#name}, was deleted while it ran.`,
      fix: "Import the file again if you want it after all.",
    });
  }
}

async function setProject({ sql }: Session, project: Project, patch: Partial<Project>): Promise<void> {
  await sql
    .updateTable("projects")
    .set({ ...patch, settled: "" })
    .where("id", "=", project.id)
    .execute();
  Object.assign(project, patch);
}
