import { chunks, distinct, sum } from "../../../base/lists.ts";
import { byName, tagsOf } from "../../../graph/entities.ts";
import { holdsAt } from "../../../graph/facts.ts";
import type { Entity } from "../../../graph/schema.ts";
import type { View } from "../../../graph/view.ts";
import { spellingsOf, tokensOf, type Vocabulary } from "./vocabulary.ts";

const MOST_EDITS = 3;
/** A query with more words than this is matched only as it stands. */
const MOST_WORDS = 32;
/** Added for words that are not together as typed, and for a match outside the name. */
const [APART, NOT_NAME] = [0.2, 0.1];
/** A shorter word is inside so many others that its own count says little of what a search for it reads. */
const TELLING_LENGTH = 5;

interface FuzzyWord {
  typed: string;
  /** Its near misses, with what each costs. */
  near: Map<string, number>;
}

/** At a threshold of 0.3, one from five letters, two from ten and three from fifteen. */
function editsAllowed(word: string, threshold: number): number {
  return Math.min(MOST_EDITS, Math.floor(word.length * (1 - threshold) * 0.3));
}

/** How far one field is from the query: 0 if it contains it, and infinite unless it has each word or a near miss. */
function distanceOf(field: string, phrase: string, words: readonly FuzzyWord[]): number {
  const text = field.toLowerCase();
  if (text.includes(phrase)) return 0;
  let spellings: string[] | undefined;
  let total = words.length > 0 ? APART : Infinity;
  for (const { typed, near } of words) {
    if (total === Infinity || text.includes(typed)) continue;
    spellings ??= near.size > 0 ? spellingsOf(field) : undefined;
    total += (spellings ?? []).reduce((least, word) => Math.min(least, near.get(word) ?? Infinity), Infinity);
  }
  return total;
}

/** Every match contains one of these: the spellings of the query's rarest word. */
function needlesOf(words: readonly FuzzyWord[], vocabulary: Vocabulary): string[] | undefined {
  const choices = words.map(({ typed, near }) => {
    const needles = [typed, ...[...near.keys()].filter((word) => !word.includes(typed))];
    const uses = sum(needles.map((needle) => vocabulary.uses(needle)));
    return { needles, uses, shortBy: Math.max(0, TELLING_LENGTH - typed.length) };
  });
  return choices.sort((a, b) => a.shortBy - b.shortBy || a.uses - b.uses)[0]?.needles;
}

/**
 * The entities whose name, type, one tag or one current observation is like the query: the closest first, and ties by
 * name. They include all that contain it. A higher threshold, up to 1, allows fewer slips.
 */
export async function entitiesLike(
  view: View,
  vocabulary: Vocabulary,
  query: string,
  threshold: number,
): Promise<Entity[]> {
  const phrase = query.toLowerCase();
  const tokens = distinct(tokensOf(query));
  const words = (tokens.length > MOST_WORDS ? [] : tokens).map((typed) => ({
    typed,
    near: vocabulary.near(typed, editsAllowed(typed, threshold)),
  }));
  const candidates: number[][] = [];
  for (const needle of needlesOf(words, vocabulary) ?? [phrase]) {
    candidates.push(await view.session.substrings.candidates(view.project.id, needle));
  }

  const distances = new Map<number, number>();
  function offer(id: number, field: string, extra: number): void {
    const distance = distanceOf(field, phrase, words) + extra;
    if (distance < (distances.get(id) ?? Infinity)) distances.set(id, distance);
  }
  for (const ids of chunks(distinct(candidates.flat()), 5000)) {
    const facts = view.open("facts").clearSelect().select(["subject_id", "text", "valid_from_ms", "valid_until_ms"]);
    for (const fact of await facts.where("id", "in", ids).execute()) {
      if (fact.text !== null && holdsAt(fact, view.now)) offer(fact.subject_id, fact.text, NOT_NAME);
    }
    const entities = view.open("entities").clearSelect().select(["id", "name", "type", "tags"]);
    for (const entity of await entities.where("id", "in", ids).execute()) {
      offer(entity.id, entity.name, 0);
      for (const field of [entity.type, ...tagsOf(entity)]) offer(entity.id, field, NOT_NAME);
    }
  }
  const found = await view.find("entities", "id", [...distances.keys()]);
  const rank = ({ id }: Entity): number => distances.get(id) ?? 0;
  return found.sort((a, b) => rank(a) - rank(b) || byName(a, b));
}
