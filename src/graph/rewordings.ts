// Whether a statement says what a rejected one did in slightly other words, or as one part of a longer text.
import { distinct } from "../base/lists.ts";
import { digest, foldAccents, squeeze } from "../base/text.ts";
import { isShortFor, PRONOUNS, phraseOf, type Reading } from "./readings.ts";
import type { Statement } from "./schema.ts";

type Worded = Pick<Statement, "text" | "predicate" | "object">;

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));
/** Words that can come and go with no change to what is claimed. */
const FILLERS = setOf(`is are am now currently presently still also too already really actually indeed definitely
  apparently reportedly just`);
/** What ends one claim and may begin another. */
const BREAKS = setOf(". , ; : ! ( ) - – — 。 、 and but so because");
/** What adds to a claim and leaves it standing: "with twins" does, and "sister" in "Lena's pregnant sister" does not. */
const ADDITIONS = setOf("with since in on at as for from by after which who that again this next according");
const DOUBTS = setOf("not no never nobody false untrue wrong wrongly falsely deny denies denied if whether unless");
const OWNERS = setOf("my his her their its");

interface Word {
  key: string;
  capitalised: boolean;
  /** Whether it had an "'s", or is a word such as "her". */
  mayOwn: boolean;
}

function wordsOf(text: string): Word[] {
  const spelt = squeeze(text)
    .replace(/[‘’]/g, "'")
    .replace(/\bcan(?:'t|not)\b/gi, "can not")
    .replace(/\bwon't\b/gi, "will not")
    .replace(/n't\b/gi, " not")
    .replace(/\b(?:has|have) (?=been\b|got\b)|["“”]/gi, "");
  return spelt
    .split(/([.,;:!]+(?= |$)|[()—。、])| /u)
    .filter(Boolean)
    .map((word) => {
      const folded = foldAccents(word).replace(/^([.!])[.!]+$/, "$1");
      const key = folded.replace(/'(?:s|re|m|ve)$/, "");
      return { key, capitalised: /^\p{Lu}/u.test(word), mayOwn: folded.endsWith("'s") || OWNERS.has(key) };
    })
    .filter(({ key }) => !FILLERS.has(key));
}

const joined = (words: Word[]): string => words.map(({ key }) => key).join(" ");

function claimOf(words: Word[]): string[] {
  const keys = words.map(({ key }) => key);
  while (BREAKS.has(keys.at(-1) ?? "")) keys.pop();
  return keys;
}

const endOf = (word: string): string => /\w+$|.$/u.exec(word.slice(-20))?.[0] ?? "";

const lastOf = (words: Word[]): string => endOf(claimOf(words).at(-1) ?? "");

/** The last word that matters, which every reading and rewording of a statement has. */
export const endingOf = (said: Worded): string => lastOf(wordsOf(phraseOf(said)));

/** What is stored for an ending, so that the column holds none of the user's words. */
export const endingKey = (ending: string): string => digest(ending, 3);

/** A reading of a rejection, with the words that a rewording must have in a row. */
export type RejectedReading = Reading & { claim: string[] };

export const asRejected = (reading: Reading): RejectedReading => ({
  ...reading,
  claim: claimOf(wordsOf(reading.says)),
});

/** A statement, to be compared with rejections. */
export class Rewording {
  /** The endings of all that it may repeat. */
  readonly endings: string[];
  readonly #words: Word[];

  constructor(said: Worded) {
    this.#words = wordsOf(phraseOf(said));
    const inner = said.text === null ? [] : this.#words.map(({ key }) => endOf(key));
    this.endings = distinct([lastOf(this.#words), ...inner]);
  }

  /** `storedUnder` are its entity's names. With `whole`, a text that goes on to say more is no repeat. */
  repeats(
    { claim, names, other }: RejectedReading,
    storedUnder: string[],
    isEntity: (name: string) => boolean,
    whole: boolean,
  ): boolean {
    const words = this.#words;
    return words.some((_, start) => {
      if (claim.length === 0 || !claim.every((key, n) => words[start + n]?.key === key)) return false;
      const own = storedUnder.map(foldAccents);
      const subjects = (other ? [other.name] : names).map(foldAccents);
      const isKnown = (name: string): boolean => [...own, ...names.map(foldAccents)].includes(name);
      if (other && !isEntity(other.name) && !subjects.some(isKnown)) return false;
      const after = words.slice(start + claim.length).map(({ key }) => key);
      const [next = "."] = after;
      const ends = whole ? after.every((key) => BREAKS.has(key)) : BREAKS.has(next) || ADDITIONS.has(next);
      const before = words.slice(0, start);
      if (whole && before.some(({ key }) => BREAKS.has(key))) return false;
      return ends && this.#leadsTo(before, subjects, own);
    });
  }

  /** Whether what follows these words is asserted, and of one of the subjects. */
  #leadsTo(before: Word[], subjects: string[], own: string[]): boolean {
    const opening = before.findLastIndex(({ key }) => BREAKS.has(key)) + 1;
    const clause = before.slice(opening);
    if (clause.some(({ key }) => DOUBTS.has(key))) return false;
    const isSubject = (name: string): boolean => subjects.some((one) => one === name || isShortFor(name, one));

    if (clause.length === 0 || PRONOUNS.has(joined(clause))) {
      const earlier = before.slice(0, opening);
      // After "Her sister is 30 and", or "Met Ann, and she", someone else may be meant.
      const isOther = ({ key, capitalised, mayOwn }: Word, n: number): boolean =>
        mayOwn || (capitalised && !isSubject(key) && n > 0 && clause.length > 0);
      const isNamed = isSubject(earlier[0]?.key ?? "");
      const isOwn = own.some((name) => isSubject(name) || subjects.some((one) => isShortFor(one, name)));
      return (isNamed || isOwn) && !earlier.some(isOther);
    }
    return clause.some((_, n) => {
      const [name, prior] = [joined(clause.slice(n)), clause[n - 1]];
      // Neither "the sister of Mira" nor "Oskar Voss" is Mira Voss.
      return prior?.key !== "of" && (prior?.capitalised ? subjects.includes(name) : isSubject(name));
    });
  }
}
