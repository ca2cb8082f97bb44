import { count, shellWord } from "../../../../base/text.ts";
import { letOthersWrite } from "../../../../db/pacing.ts";
import { singleValued } from "../../../../graph/facts.ts";
import type { Project, Table } from "../../../../graph/schema.ts";
import { isVersioned } from "../../../../graph/table.ts";
import type { View } from "../../../../graph/view.ts";
import { namedUser } from "../../../../knowledge/entities/members.ts";
import type { OpContext } from "../../../../ops/define.ts";
import { importPlaceOf, importUndone, isUndone, saveImportPlace } from "../../import-place.ts";
import type { ImportSummary } from "../../import-summary.ts";
import { Merger } from "./merger.ts";
import { underOwnNames } from "./own-rows.ts";
import type { Survey } from "./survey.ts";

/**
 * Adds an export's open rows to a project that is in use, in batches that are one change. A run after a kill reads
 * from the start, finds the stored rows known, and adds the rest to the same change.
 */
export async function merge(survey: Survey, dryRun: boolean, context: OpContext): Promise<ImportSummary> {
  const { graph, notice, caller } = context;
  const store = `cairn ${survey.sha256}`;
  const merger = new Merger(caller.role === "owner", survey.project.counter);
  const unversioned = new Set<string>();
  let isTeams = false;
  let root = await graph.read((view) => unfinishedChange(view, store));
  if (root) notice("This goes on from an earlier run. What that stored is counted as known.");
  const savePlace = (view: View, finished: boolean): Promise<void> =>
    saveImportPlace(view, store, { fingerprint: survey.sha256, change_id: root, finished: Number(finished) });

  for await (const { table, rows } of survey.batches(dryRun ? "Comparing" : "Importing")) {
    if (!isVersioned(table)) {
      if (table.name === "changes") isTeams ||= rows.some(({ row }) => namedUser(row.user_name as string | null));
      else unversioned.add(table.title ?? `the table ${table.name}`);
      continue;
    }
    const open = rows.filter(({ row }) => row.removed_in === null);
    if (open.length === 0) continue;
    await graph.write(
      async (tx, entry) => {
        if (await isUndone(tx, root)) throw importUndone();
        entry.parent = root;
        const meant = (table.name as Table) === "entities" ? await underOwnNames(tx, open, isTeams) : open;
        await merger.add(tx, table, meant, { root, dryRun });
        if (root || !(await tx.finish())) return {};
        root = tx.changeId;
        await savePlace(tx, false);
        return {};
      },
      { dryRun },
    );
    await letOthersWrite();
  }
  if (root && !dryRun) await graph.write((tx) => savePlace(tx, true).then(() => ({})));

  return graph.read(async (view) => {
    const { added, known, skipped } = merger;
    for (const text of merger.notices()) notice(text);
    if (root || Object.values(added).some(Boolean)) {
      notice(
        "This project is in use, so the file's present state is merged in under new ids, without its history. To get that too, import it with --project and a new name.",
      );
      for (const text of settingsLeft(view.project, survey)) notice(text);
    }
    if (unversioned.size > 0)
      notice(`Not merged: ${[...unversioned].join(", ")}. Import into a new project to get them.`);
    return { change: root && !dryRun ? view.publicId("change", root) : undefined, added, known, skipped };
  });
}

async function unfinishedChange(view: View, store: string): Promise<number | undefined> {
  const place = await importPlaceOf(view, store);
  if (!place?.change_id || place.finished || (await isUndone(view, place.change_id))) return undefined;
  return place.change_id;
}

/** Undo does not cover a project's settings, so a merge leaves them alone. */
function* settingsLeft(own: Project, { project: exported }: Survey): Generator<string> {
  if (exported.policy !== own.policy)
    yield `This project stays ${own.policy}. For the file's policy, run: cairn policy ${exported.policy}`;
  const declared = singleValued(own);
  const lacking = singleValued({ ...own, ...exported }).filter((key) => !declared.includes(key));
  if (lacking.length === 0) return;
  yield `The file declares ${count(lacking.length, "more relation")} single-valued. To do so here, run: cairn predicates --single ${lacking.map(shellWord).join(" ")}`;
}
