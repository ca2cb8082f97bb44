import { distance } from "fastest-levenshtein";
import { LRUCache } from "lru-cache";
import { append } from "../../../base/lists.ts";
import { foldAccents } from "../../../base/text.ts";
import type { Database } from "../../../db/database.ts";
import { tagsOf } from "../../../graph/entities.ts";
import { cacheKeyOf } from "../../../graph/rebuild.ts";
import type { View } from "../../../graph/view.ts";

const LONGEST_WORD = 64;
const IDS_A_READ = 20_000;
const MOST_PROJECTS = 20;
/** What an accent costs, where a wrong letter costs 1. */
const ACCENT = 0.25;

/** The runs of letters and digits in a text, lower-cased. */
export function tokensOf(text: string): string[] {
  return text.toLowerCase().match(/[^\t-~]/.test(text) ? /[\p{L}\p{M}\p{N}]+/gu : /[a-z0-9]+/g) ?? [];
}

/** Its tokens, and the parts of those like `weatherMast2`. */
export function spellingsOf(text: string): string[] {
  const parted = text.replace(/(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])/g, " ");
  return parted.length === text.length ? tokensOf(text) : tokensOf(`${text} ${parted}`);
}

/** A bit for each letter that a word has. One edit flips at most two. */
function lettersOf(word: string): number {
  let letters = 0;
  for (let at = 0; at < word.length; at++) letters |= 1 << word.charCodeAt(at);
  return letters;
}

function hasMoreBits(bits: number, most: number): boolean {
  let rest = bits;
  for (let seen = 0; seen < most; seen++) rest &= rest - 1;
  return rest !== 0;
}

/** Two neighbours that are swapped count as one edit. */
function edits(a: string, b: string): number {
  const plain = distance(a, b);
  if (plain !== 2 || a.length !== b.length) return plain;
  let at = 0;
  while (a[at] === b[at]) at++;
  return b === a.slice(0, at) + a[at + 1] + a[at] + a.slice(at + 2) ? 1 : plain;
}

/**
 * The words that a project's entities and observations have had. It lives in memory, so that only a process that
 * searches by spelling pays for it, and it never forgets: its words are only leads, which are checked against the rows.
 */
export class Vocabulary {
  static readonly #known = new WeakMap<Database, LRUCache<string, Vocabulary>>();
  readonly #uses = new Map<string, { times: number }>();
  readonly #byLength = new Map<number, { word: string; folded: string; letters: number }[]>();
  /** It has the words of every change up to this one. */
  #reached = 0;

  /** Brought up to date with the view. */
  static async of(db: Database, view: View): Promise<Vocabulary> {
    const projects = Vocabulary.#known.get(db) ?? new LRUCache<string, Vocabulary>({ max: MOST_PROJECTS });
    Vocabulary.#known.set(db, projects);
    const key = cacheKeyOf(view.project);
    const vocabulary = projects.get(key) ?? new Vocabulary();
    projects.set(key, vocabulary);
    await vocabulary.#catchUp(view);
    return vocabulary;
  }

  /** About how often a word occurs. */
  uses(word: string): number {
    return this.#uses.get(word)?.times ?? 0;
  }

  /** The other words within `most` edits of one, each with its distance. Numbers have no near misses. */
  near(typed: string, most: number): Map<string, number> {
    const found = new Map<string, number>();
    if (!/\p{L}/u.test(typed)) return found;
    const wanted = foldAccents(typed);
    const wantedLetters = lettersOf(wanted);
    for (let length = wanted.length - most; length <= wanted.length + most; length++) {
      for (const { word, folded, letters } of this.#byLength.get(length) ?? []) {
        if (hasMoreBits(letters ^ wantedLetters, 2 * most) || word === typed) continue;
        const apart = edits(wanted, folded);
        if (apart <= most) found.set(word, apart || ACCENT);
      }
    }
    return found;
  }

  async #catchUp(view: View): Promise<void> {
    while (this.#reached < view.project.counter) {
      const [after, last] = [this.#reached, Math.min(this.#reached + IDS_A_READ, view.project.counter)];
      const entities = view.versions("entities").clearSelect().select(["name", "type", "tags"]);
      for (const entity of await entities.where("added_in", ">", after).where("added_in", "<=", last).execute()) {
        this.#learn([entity.name, entity.type, ...tagsOf(entity)].join("\n"));
      }
      const facts = view.versions("facts").clearSelect().select("text");
      for (const { text } of await facts.where("added_in", ">", after).where("added_in", "<=", last).execute()) {
        if (text !== null) this.#learn(text);
      }
      this.#reached = Math.max(this.#reached, last);
    }
  }

  #learn(text: string): void {
    for (const spelling of spellingsOf(text)) {
      const uses = this.#uses.get(spelling);
      if (uses) uses.times++;
      if (uses || spelling.length > LONGEST_WORD) continue;
      // A matched word is a view into its whole text, which a copy does not keep alive.
      const word = Buffer.from(spelling).toString();
      const folded = foldAccents(word);
      this.#uses.set(word, { times: 1 });
      if (/\D/.test(word)) append(this.#byLength, folded.length, { word, folded, letters: lettersOf(folded) });
    }
  }
}
