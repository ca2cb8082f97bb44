import { realpathSync } from "node:fs";
import { type SelectQueryBuilder, sql } from "kysely";
import { distinct } from "../../../../base/lists.ts";
import { digest } from "../../../../base/text.ts";
import type { Tables } from "../../../../db/database.ts";
import { changesById } from "../../../../graph/journal.ts";
import type { View } from "../../../../graph/view.ts";
import type { Writer } from "../../../../graph/writer.ts";
import { diskOf } from "../../disk.ts";
import { pagesAfter } from "../../streams.ts";
import type { VaultNote } from "../../tables.ts";
import type { Base } from "./base.ts";
import { isOwn, type ManifestHeader, readAt, readBases } from "./manifest.ts";

const PAGE = 2000;

/** The little of a base that is held for every note. The rest lies in the manifest, or in the row of that `turn`. */
export interface Head extends Pick<Base, "key" | "entity" | "file" | "hash"> {
  offset?: number;
  length?: number;
  turn?: number;
  change?: number | null;
}

/** The base of each note in a folder: the export's, unless an import that is still in effect has moved it on. */
export class Bases {
  readonly heads = new Map<string, Head>();
  /** The changes that imports of this folder made. */
  readonly changes = new Set<number>();
  /** Names this export in this folder. A copy elsewhere is edited apart, and so has a history of its own. */
  readonly vault: string;
  readonly #root: string;
  #turn = 0;

  private constructor(root: string, header: ManifestHeader | undefined) {
    this.#root = root;
    this.vault = digest(`${header?.id} ${diskOf(root).real(realpathSync(root))}`);
  }

  static async load(view: View, root: string, header: ManifestHeader | undefined): Promise<Bases> {
    const bases = new Bases(root, header);
    if (header && (await isOwn(view, header))) {
      for await (const { base, offset, length } of readBases(root)) {
        const { key, entity, file, hash } = base;
        bases.heads.set(key, { key, entity, file, hash, offset, length });
      }
    }
    await bases.#addImported(view);
    return bases;
  }

  async #addImported(view: View): Promise<void> {
    const query = this.#rows(view).orderBy("note").orderBy("turn").limit(PAGE);
    const after = (last?: VaultNote): Promise<VaultNote[]> =>
      query.where(sql<boolean>`(note, turn) > (${last?.note ?? ""}, ${last?.turn ?? 0})`).execute();
    for await (const rows of pagesAfter(after)) {
      const made = await changesById(view, distinct(rows.map((row) => row.change_id)));
      for (const { id, undone_by } of made) if (undone_by === null) this.changes.add(id);
      for (const { note: key, turn, change_id: change, base } of rows) {
        this.#turn = Math.max(this.#turn, turn);
        if (change !== null && !this.changes.has(change)) continue;
        const { entity, file, hash } = JSON.parse(base) as Base;
        if (entity === 0) this.heads.delete(key);
        else this.heads.set(key, { key, entity, file, hash, turn, change });
      }
    }
  }

  /** By key. */
  async whole(view: View, heads: readonly Head[]): Promise<Map<string, Base>> {
    const keys = heads.filter(({ turn }) => turn !== undefined).map(({ key }) => key);
    const rows = keys.length === 0 ? [] : await this.#rows(view).where("note", "in", keys).execute();
    const texts = [
      ...rows.filter(({ note, turn }) => this.heads.get(note)?.turn === turn).map(({ base }) => base),
      ...heads.flatMap(({ offset, length = 0 }) => (offset === undefined ? [] : readAt(this.#root, offset, length))),
    ];
    return new Map(texts.map((text) => JSON.parse(text) as Base).map((base) => [base.key, base]));
  }

  /** Call last in a write. If that changed nothing, each base stands or falls with the one that it follows. */
  async save(tx: Writer, bases: readonly Base[], changed: boolean): Promise<void> {
    const turn = ++this.#turn;
    if (changed) this.changes.add(tx.changeId);
    const rows = bases.map((base) => ({
      project_id: tx.project.id,
      vault: this.vault,
      note: base.key,
      turn,
      change_id: changed ? tx.changeId : (this.heads.get(base.key)?.change ?? null),
      base: JSON.stringify(base),
    }));
    await tx.session.insert("vault_notes", rows, ["project_id", "vault", "note", "turn"]);
  }

  #rows({ session, project }: View): SelectQueryBuilder<Tables, "vault_notes", VaultNote> {
    const rows = session.sql.selectFrom("vault_notes").selectAll();
    return rows.where("project_id", "=", project.id).where("vault", "=", this.vault);
  }
}
