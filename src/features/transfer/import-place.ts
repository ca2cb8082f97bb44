import { CairnError } from "../../base/errors.ts";
import { digest } from "../../base/text.ts";
import { changesById } from "../../graph/journal.ts";
import type { View } from "../../graph/view.ts";
import type { ImportPlace } from "./tables.ts";

export function importPlaceOf(view: View, store: string): Promise<ImportPlace | undefined> {
  const imports = view.session.sql.selectFrom("imports").selectAll();
  return imports.where("project_id", "=", view.project.id).where("store", "=", digest(store)).executeTakeFirst();
}

export function saveImportPlace(
  { session, project }: View,
  store: string,
  {
    fingerprint,
    change_id = null,
    line = 0,
    finished = false,
  }: Pick<ImportPlace, "fingerprint"> & { change_id?: number | null; line?: number; finished?: boolean },
): Promise<void> {
  const place = {
    project_id: project.id,
    store: digest(store),
    fingerprint,
    change_id,
    line,
    finished: Number(finished),
  };
  return session.insert("imports", [place], ["project_id", "store"]);
}

export async function isUndone(view: View, change: number | null | undefined): Promise<boolean> {
  return (await changesById(view, change ? [change] : [])).some(({ undone_by }) => undone_by !== null);
}

export function importUndone(): CairnError {
  return new CairnError("import_undone", {
    kind: "conflict",
    message: "The import was undone while it ran, so it has stopped.",
    fix: "Import it again if you want it after all.",
  });
}
