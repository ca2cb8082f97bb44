// Reads show a stored key or password as [redacted], so its owner can point at it but cannot type it.
import { CairnError } from "../../../base/errors.ts";
import { byId, distinct } from "../../../base/lists.ts";
import { type Hidden, hiddenIn, REDACTED } from "../../../base/secrets.ts";
import { some } from "../../../base/text.ts";
import { pagesOf, type Row } from "../../../db/pages.ts";
import type { TableDefinition } from "../../../db/table.ts";
import { isVersioned, versionedTables } from "../../../graph/table.ts";
import type { View } from "../../../graph/view.ts";
import { levelText } from "../../../knowledge/sources/quotes.ts";
import { type Asked, choose } from "./chosen.ts";
import { wordedColumns } from "./columns.ts";

interface Located extends Hidden {
  /** Its record's public id. */
  id?: string;
  /** The name that a statement is shown after. */
  about?: string;
}

/**
 * The secrets in the records that go, and those that a [redacted] in `words` stands for. `words` comes back without the
 * texts that stood for one. `shownIn` only tells which is meant, and adds nothing to what goes.
 */
export async function uncover(
  view: View,
  asked: Asked,
  shownIn?: string,
): Promise<{ words: string[]; secrets: string[] }> {
  const { words = [] } = asked;
  const held = await inChosen(view, asked);
  const all = words.some((text) => text.includes(REDACTED)) ? await inProject(view) : [];
  function shown(places: Located[]): Located[] {
    const there = places.filter(({ id }) => shownIn !== undefined && id === shownIn);
    return there.length > 0 ? there : places;
  }
  const meant = words.map((text) => {
    const own = meantBy(text, held).flat();
    return own.length > 0 ? valuesOf(own) : meantBy(text, all).map(shown).flatMap(onlyValue);
  });
  return {
    words: words.filter((_, at) => meant[at]?.length === 0),
    secrets: distinct([...valuesOf(held), ...meant.flat()]),
  };
}

/** What was redacted before it was stored hides nothing. */
const isSecret = ({ value }: Hidden): boolean => value !== REDACTED;
const valuesOf = (found: Hidden[]): string[] => distinct(found.filter(isSecret).map(({ value }) => value));

function onlyValue(places: Located[]): string[] {
  const values = valuesOf(places);
  if (values.length <= 1) return values;
  const ids = distinct(places.filter(isSecret).map(({ id }) => id));
  throw new CairnError("ambiguous_secret", {
    kind: "conflict",
    message: `Nothing was erased: those words stand for ${values.length} different secrets${ids.length > 0 ? `, in ${some(ids, 20)}` : ""}.`,
    fix: "Give more of the text around it, or erase the record that has it.",
    details: { ids },
  });
}

async function secretsIn(view: View, table: TableDefinition, rows: Row[]): Promise<Located[]> {
  const columns = wordedColumns(table);
  const found = rows.flatMap((row) =>
    columns.flatMap(([column, { json }]) => {
      const text = row[column] as string | null;
      return text ? hiddenIn(json ? JSON.parse(text) : text).map((hidden) => ({ hidden, row, column })) : [];
    }),
  );
  const subjects = byId(await view.find("entities", "id", distinct(found.map(({ row }) => row.subject_id as number))));
  const kind = isVersioned(table) ? table.history?.id : undefined;
  return found.map(({ hidden, row, column }) => ({
    ...hidden,
    id: kind && view.publicId(kind, row.id as number),
    about: column === "text" ? (subjects.get(row.subject_id as number)?.name ?? (row.about as string)) : undefined,
  }));
}

/** In every version of the records that were named, and of the rows that go with an entity or a source. */
async function inChosen(view: View, asked: Asked): Promise<Located[]> {
  // The erase itself reports an unknown id, unless it is a retry and has a receipt.
  const chosen = await choose(view, asked).catch((error: unknown) => {
    if (!(error instanceof CairnError && error.code === "unknown_id")) throw error;
  });
  if (!chosen) return [];
  const { names, source } = chosen;
  const ids = [...chosen.ids];
  const ends = names.length > 0 ? ids : [];
  const wanted = {
    id: ids,
    subject_id: ends,
    object_id: ends,
    entity_id: ends,
    about: names,
    object: names,
    source: distinct([source]),
  };
  const found: Located[][] = [];
  for (const table of versionedTables(view.session).filter((one) => wordedColumns(one).length > 0)) {
    for (const [column, values] of Object.entries(wanted)) {
      if (values.length === 0 || !(column === "id" || column in table.columns)) continue;
      const rows = view.versions(table.name as "facts").where(column as "id", "in", values as number[]);
      found.push(await secretsIn(view, table, (await rows.execute()) as unknown as Row[]));
    }
  }
  return found.flat();
}

async function inProject(view: View): Promise<Located[]> {
  const found: Located[][] = [];
  for (const table of view.session.schema.tables) {
    if (table.holds === "derived" || table.key[0] !== "project_id" || wordedColumns(table).length === 0) continue;
    for await (const rows of pagesOf(view.session, table, view.project.id))
      found.push(await secretsIn(view, table, rows));
  }
  return found.flat();
}

const level = (text = ""): string => levelText(text).trim();
/** How much of their ends two texts share, if one ends with the other. */
const sharedEnd = (a: string, b: string): number =>
  a.endsWith(b) || b.endsWith(a) ? Math.min(a.length, b.length) : Number.NEGATIVE_INFINITY;

/** How much of the text around a mark a place shares. Negative if they differ, or it is shown after another's name. */
function shared(before: string, after: string, place: Located): number {
  const [lead, rest] = [level(place.before), level(place.after)];
  if (!rest.startsWith(after) && !after.startsWith(rest)) return -1;
  const label = before.slice(0, Math.max(0, before.length - lead.length)).trim();
  const named = place.about && label.endsWith(":") ? sharedEnd(label, `${level(place.about)}:`) : 0;
  return named + sharedEnd(before, lead) + Math.min(rest.length, after.length);
}

/** For each mark in a shown text, which may have been cut short, the places that share the most with it. */
function meantBy(shown: string, stored: Located[]): Located[][] {
  const parts = shown.split(REDACTED);
  return parts.slice(1).map((_, at) => {
    const [head, tail] = [parts.slice(0, at + 1).join(REDACTED), parts.slice(at + 1).join(REDACTED)];
    const [before, after] = [level(head.split("…").at(-1)), level(tail.split("…")[0])];
    const scores = stored.map((place) => shared(before, after, place));
    // A secret with no text around it agrees with any text, and shares none.
    const most = scores.reduce((a, b) => Math.max(a, b), before || after ? 1 : 0);
    return stored.filter((_, index) => scores[index] === most);
  });
}
