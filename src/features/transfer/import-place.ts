import { CairnError } from "../../base/errors.ts";
import { digest } from "../../base/text.ts";
import { changesById } from "../../graph/journal.ts";
import type { View } from "../../graph/view.ts";
import { diskOf } from "./disk.ts";
import type { ImportPlace } from "./tables.ts";

const keyOf = (store: string): string => digest(diskOf(store).given(store));

export function importPlaceOf(view: View, store: string): Promise<ImportPlace | undefined> {
  const imports = view.session.sql.selectFrom("imports").selectAll();
  return imports.where("project_id", "=", view.project.id).where("store", "=", keyOf(store)).executeTakeFirst();
}

/** The place of an import that has not begun. */
export function reservation(project_id: number, store: string): ImportPlace {
  return { project_id, store: keyOf(store), fingerprint: "", change_id: null, line: 0, finished: 0 };
}

export function saveImportPlace(
  { session, project }: View,
  store: string,
  place?: Partial<ImportPlace>,
): Promise<void> {
  return session.insert("imports", [{ ...reservation(project.id, store), ...place }], ["project_id", "store"]);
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
