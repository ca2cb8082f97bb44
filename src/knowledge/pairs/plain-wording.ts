import { foldCase } from "../../base/text.ts";

/** What a statement says, with the wording that makes no difference taken out. The small words known are English. */
export interface PlainWording {
  /** Its words in order, without negation. */
  words: string;
  negated: boolean;
  /** The same with its one stated value blanked, if it has one: "due # may". */
  frame?: string;
}

const WORD = /[+-]?\p{N}+(?:[.,:/-]\p{N}+)*|[\p{L}\p{M}]+(?:[+#]+)?|[\p{S}%?]/gu;
const FILLERS = new Set(["the", "an", "is", "are", "do", "does", "really", "also", "currently"]);
const PRONOUNS = new Set(["he", "she", "they", "it"]);
const NEGATIONS = new Set(["not", "never", "no"]);
/** A number after one of these is a value, which a thing has one of. After other words it is more often a name. */
const BEFORE_VALUE = new Set(["is", "are", "due", "costs", "port", "version", "aged", "born", "expires"]);

function wordsOf(text: string): string[] {
  const spelt = foldCase(text)
    .replace(/\b(?:cannot|can['’]t)/g, "can not")
    .replace(/\bwon['’]t/g, "will not")
    .replace(/n['’]t\b/g, " not")
    .replace(/\bno longer\b/g, "not")
    .replace(/\bdislike/g, "not like");
  return spelt.match(WORD) ?? [];
}

/** "Mira prefers tea", "Prefers tea" and "She prefers tea" are alike when they are about Mira. */
function withoutSubject(words: string[], subject: string): string[] {
  const name = wordsOf(subject);
  const rest = words[0] === "the" && name[0] !== "the" ? words.slice(1) : words;
  if (PRONOUNS.has(rest[0] ?? "")) return rest.slice(1);
  const differs = name.findIndex((word, index) => rest[index] !== word);
  // Part of a name counts only if it is the first word alone, as a first name is.
  return differs === -1
    ? rest.slice(name.length)
    : differs === 1 && /^\p{L}+$/u.test(name[1] ?? "")
      ? rest.slice(1)
      : rest;
}

export function plainWordingOf(text: string, subject: string): PlainWording {
  const all = withoutSubject(wordsOf(text), subject);
  const negations = all.filter((word) => NEGATIONS.has(word)).length;
  // "a" at the end is a name, as in "vitamin A". The first word is as a rule a verb, and loses its s.
  const counts = (word: string, index: number): boolean =>
    !FILLERS.has(word) && !NEGATIONS.has(word) && (word !== "a" || index === all.length - 1);
  const say = (words: string[]): string =>
    words
      .filter(counts)
      .map((word, index) => (index === 0 && word.length > 3 ? word.replace(/s$/, "") : word))
      .join(" ");
  const values = all.flatMap((word, index) =>
    /\p{N}/u.test(word) && BEFORE_VALUE.has(all[index - 1] ?? "") ? index : [],
  );
  const [value] = values;
  return {
    // Which word a second negation belongs to cannot be told, so such a statement is only like itself.
    words: negations > 1 ? all.join(" ") : say(all),
    negated: negations > 0,
    frame: value !== undefined && values.length === 1 && negations === 0 ? say(all.with(value, "#")) : undefined,
  };
}
