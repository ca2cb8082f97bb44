import { byId, distinct, groupBy } from "../../base/lists.ts";
import { digest, evenSpaces } from "../../base/text.ts";
import { absorbing, nameKey } from "../../graph/entities.ts";
import { existing, type ImportRule } from "../../graph/import-rule.ts";
import { type Entity, ERASED, type Passage, type Source } from "../../graph/schema.ts";
import { forgottenBy } from "./forgotten.ts";

/** The same name, or an alias, is the same entity. It keeps its type, and gains tags and properties. */
export const importedEntities: ImportRule<Entity> = {
  forgotten: forgottenBy("entities", "name_key", "name"),
  returnsIfNeeded: true,

  async prepare(rows, importing) {
    const { tx } = importing;
    const keys = rows.flatMap((row) => [row.name_key, nameKey(evenSpaces(row.name))]);
    const named = await existing(importing, "entities", "name_key", keys);
    const aliases = await existing(importing, "aliases", "name_key", keys);
    const latest = byId([...named, ...(await tx.find("entities", "id", distinct(aliases.map((a) => a.entity_id))))]);
    const ids = new Map([
      ...aliases.map(({ name, entity_id }) => [name, entity_id] as const),
      ...named.map(({ name, id }) => [name, id] as const),
    ]);
    const evenIds = new Map([...ids].map(([name, id]) => [evenSpaces(name), id]));
    return (row) => {
      const own = latest.get(ids.get(row.name) ?? evenIds.get(evenSpaces(row.name)) ?? 0);
      if (!own) return { add: row };
      if (row.hidden) return { known: own.id };
      const edited = tx.edit("entities", own, absorbing(own, row));
      latest.set(own.id, edited);
      return { known: own.id, revealed: own.hidden === 1 };
    };
  },
};

export const importedSources: ImportRule<Source> = {
  forgotten: forgottenBy("sources", "digest", "name"),
  returnsIfNeeded: true,
};

/** Other text under a known key is kept beside the first, unless that was erased here. */
export const importedPassages: ImportRule<Passage> = {
  forgotten: forgottenBy("passages", "key", "text"),

  async prepare(rows, importing) {
    const secondKey = ({ key, text }: Passage): string => digest(JSON.stringify([key, text]));
    const keys = rows.flatMap((row) => [row.key, secondKey(row)]);
    const byKey = groupBy(await existing(importing, "passages", "key", keys), (row) => row.key);
    return (given) => {
      const row = { ...given, thread: importing.idOf(given.thread) };
      const alike = [...(byKey.get(row.key) ?? []), ...(byKey.get(secondKey(row)) ?? [])];
      const own = alike.find(({ text }) => text === row.text);
      if (own) return { known: own.id };
      if (alike.some(({ text }) => text.includes(ERASED))) return { skip: "a passage that was erased from here" };
      return { add: alike.length > 0 ? { ...row, key: secondKey(row) } : row };
    };
  },
};
