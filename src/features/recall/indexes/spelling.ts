import { distance } from "fastest-levenshtein";
import { distinct } from "../../../base/lists.ts";
import type { Tables } from "../../../db/database.ts";
import type { View } from "../../../graph/view.ts";
import type { QueryWord } from "../ranking/query.ts";
import { isUnspaced, stemOf, withoutPossessive, wordsOf } from "../words/terms.ts";

/*
 * One wrong, missing, extra or swapped letter leaves the first or the last half of a word intact (the middle letter
 * belongs to neither). So each word of a name is filed under its length and each half, and a typo costs six look-ups.
 */
function halves(word: string, length: number): string[] {
  const size = Math.floor((length - 1) / 2);
  return [`${length}<${word.slice(0, size)}`, `${length}>${word.slice(-size)}`];
}

function isSpelled(word: string): boolean {
  return word.length >= 4 && word.length <= 40 && /^[^\d\ud800-\udfff]+$/.test(word) && !isUnspaced(word);
}

/** Four-letter words are too often one wrong letter from a name (food, Ford), so that counts only in what looks like one. */
function isSlipOf({ word: typed, namelike }: QueryWord, word: string): boolean {
  const at = [...typed].findIndex((letter, index) => letter !== word[index]);
  if (word === typed.slice(0, at) + typed[at + 1] + typed[at] + typed.slice(at + 2)) return true;
  return distance(typed, word) === 1 && (namelike || typed.length > 4 || word.length > 4);
}

/** By how much these names move the count of each word. */
export function nameWordRows(view: View, removed: readonly string[], added: readonly string[]): Tables["name_words"][] {
  const changes = new Map<string, number>();
  for (const [names, step] of [
    [removed, -1],
    [added, 1],
  ] as const) {
    for (const word of names.flatMap(wordsOf).filter(isSpelled)) changes.set(word, (changes.get(word) ?? 0) + step);
  }
  const project_id = view.project.id;
  return [...changes].flatMap(([word, uses]) =>
    uses === 0 ? [] : halves(word, word.length).map((half) => ({ project_id, half, word, uses })),
  );
}

export async function writeNameWords(view: View, removed: readonly string[], added: readonly string[]): Promise<void> {
  const edits = nameWordRows(view, removed, added);
  if (edits.length === 0) return;

  await view.session.insert("name_words", edits, ["project_id", "half", "word"], ["uses"]);
  const fewer = edits.filter(({ uses }) => uses < 0).map(({ half }) => half);
  if (fewer.length === 0) return;
  await view.session.sql
    .deleteFrom("name_words")
    .where("project_id", "=", view.project.id)
    .where("half", "in", fewer)
    .where("uses", "<=", 0)
    .execute();
}

/** Words of names that are one slip from a word that nothing contains. */
export async function respell(view: View, unknown: readonly QueryWord[]): Promise<QueryWord[]> {
  const typos = unknown
    .map((typo) => ({ ...typo, word: withoutPossessive(typo.word) }))
    .filter(({ word }) => isSpelled(word));
  if (typos.length === 0) return [];
  const keys = typos.flatMap(({ word }) => [-1, 0, 1].flatMap((step) => halves(word, word.length + step)));
  const rows = await view.session.sql
    .selectFrom("name_words")
    .select("word")
    .where("project_id", "=", view.project.id)
    .where("half", "in", distinct(keys))
    .execute();
  const near = distinct(rows.map((row) => row.word)).sort();
  return typos.flatMap((typo) =>
    near
      .filter((word) => isSlipOf(typo, word))
      .map((word) => ({ word, terms: [stemOf(word)], namelike: true, typed: typo.word })),
  );
}
