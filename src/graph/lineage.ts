import { byId, distinct, groupBy } from "../base/lists.ts";
import { foldCase, squeeze } from "../base/text.ts";
import { changesById } from "./journal.ts";
import type { Statement } from "./schema.ts";
import type { View } from "./view.ts";

export const foldName = (name: string): string => squeeze(foldCase(name));

export type Said = Omit<Statement, "source">;

/** Tells which names belong together across renames, merges and deletions, from the entities' history. */
export class Lineage {
  readonly #view: View;
  /** Each entity's own names, folded, and the entity that it was merged into. */
  readonly #known = new Map<number, { names: string[]; heir?: number }>();

  constructor(view: View) {
    this.#view = view;
  }

  /** Call before asking about these. */
  load(statements: readonly Said[]): Promise<void> {
    return this.#read(distinct(statements.flatMap((said) => [said.subject_id, said.object_id])));
  }

  /** Folded: every name that an entity has had, its aliases, and those of whatever it was merged into. */
  namesOf(name: string | null, id: number | null): string[] {
    const names = [foldName(name ?? "")];
    for (let entry = this.#known.get(id ?? 0); entry; entry = this.#known.get(entry.heir ?? 0))
      names.push(...entry.names);
    return distinct(names);
  }

  /** Two statements that share one of these say the same of the same things, whatever those have been called. */
  keysOf({ wording, about, subject_id, object, object_id }: Said): string[] {
    const objects = this.namesOf(object, object_id);
    return this.namesOf(about, subject_id).flatMap((subject) =>
      objects.map((other) => `${wording}\n${subject}\n${other}`),
    );
  }

  async #read(wanted: number[]): Promise<void> {
    const view = this.#view;
    const ids = wanted.filter((id) => !this.#known.has(id));
    if (ids.length === 0) return;
    const rows = (await view.versions("entities").where("id", "in", ids).execute()).sort(
      (a, b) => a.added_in - b.added_in,
    );
    const versions = groupBy(rows, (row) => row.id);
    const renames = rows.filter((row) => row.name !== versions.get(row.id)?.[0]?.name);
    const changes = byId(await changesById(view, distinct(renames.map((row) => row.origin))));
    const endings = distinct([...versions.values()].map((own) => own.at(-1)?.removed_in));
    const left = endings.length === 0 ? [] : await view.versions("aliases").where("added_in", "in", endings).execute();
    const lost =
      endings.length === 0 ? [] : await view.versions("aliases").where("removed_in", "in", endings).execute();
    const aliases = groupBy([...(await view.find("aliases", "entity_id", ids)), ...lost], (row) => row.entity_id);
    const heirs = new Map(left.map((alias) => [`${alias.added_in} ${alias.name}`, alias.entity_id]));

    for (const id of ids) {
      const own = versions.get(id) ?? [];
      // A rename that was undone never happened.
      const held = own.filter((row) => !changes.get(row.origin)?.undone_by);
      const names = [...held, ...(aliases.get(id) ?? [])].map((row) => foldName(row.name));
      const heir = heirs.get(`${own.at(-1)?.removed_in} ${own.at(-1)?.name}`);
      this.#known.set(id, { names, heir: heir === id ? undefined : heir });
    }
    await this.#read(distinct([...heirs.values()]));
  }
}
