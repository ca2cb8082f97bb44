import { type DatePhrase, dateAt } from "./dates.ts";
import {
  COMPANY_SUFFIXES,
  DETERMINERS,
  FORMER,
  JOBS,
  NAME_PARTICLES,
  NOUN_LIKE_VERBS,
  POSSESSIVES,
  PREPOSITIONS,
  TITLES,
  TYPE_OF_NOUN,
  wordSet,
} from "./lexicon.ts";
import { isNationality } from "./places.ts";
import { isCapitalised, type Word } from "./words.ts";

/** A run of words that act as one. Anything else is a `word` of its own. */
export interface Phrase {
  kind: "name" | "noun" | "verb" | "date" | "word";
  text: string;
  lower: string;
  words: Word[];
  /** The last word: a noun phrase's noun, a verb group's main verb. */
  head: Word;
  determiner?: string;
  titled?: boolean;
  when?: DatePhrase;
}

const CLOSED_TAGS = wordSet("PRON DET ADP CCONJ SCONJ AUX PART PUNCT");
const NOUN_TAGS = wordSet("NOUN PROPN ADJ NUM");
const GREETINGS = wordSet("hi hey hello thanks yes yeah yep ok okay well oh wow please sorry fyi btw congrats");
const bare = (word: Word | undefined): string => word?.lower.replace(/\.$/, "") ?? "";
const isAdverb = (word: Word | undefined): boolean => word?.tag === "ADV" || FORMER.has(word?.lower ?? "");

function startsName(words: Word[], at: number, isName: (text: string) => boolean): boolean {
  const [word, next] = [words[at], words[at + 1]];
  if (!word || word.text === "I") return false;
  if (!isCapitalised(word)) return /^\d+$/.test(word.text) && next?.tag === "PROPN" && isCapitalised(next);
  const isArticle = DETERMINERS.has(word.lower) && !(at > 0 && word.text === "A");
  if (isArticle || POSSESSIVES.has(word.lower) || GREETINGS.has(word.lower)) return false;
  if (at > 0 && !/^[:"“]$/.test(words[at - 1]?.text ?? "")) return true;
  // Every sentence starts with a capital, so the first word needs more to show for it.
  if (word.tag === "PROPN" || isName(word.text) || /^(?:Will|May)$/.test(word.text)) return true;
  if (CLOSED_TAGS.has(word.tag) || word.tag === "ADV" || word.tag === "INTJ") return false;
  if (next?.text === "," && /^(?:who|which)$/.test(bare(words[at + 2]))) return word.lemma === word.lower;
  if (isCapitalised(next) && next?.text !== "I") return word.tag !== "VERB" || word.lemma !== word.lower;
  return word.lemma === word.lower && /^(?:works|lives|leads|founded|acquired|bought|owns|hired)$/.test(bare(next));
}

/** The brackets of "the Royal Academy (London)" belong to the name. Those round its initials do not. */
function isQualifier(words: Word[], start: number, at: number): boolean {
  const inner = words[at + 1];
  const bracketed = words[at]?.text === "(" && words[at + 2]?.text === ")";
  return bracketed && words[start - 1]?.lower === "the" && isCapitalised(inner) && !/^[A-Z.]+$/.test(inner?.text ?? "");
}

function nameEnd(words: Word[], at: number, today: string | undefined): number {
  let end = at + 1;
  for (;;) {
    const word = words[end];
    // "Queen Elizabeth I of England" has a numeral where "thanks Bob I know" has a pronoun.
    const pronoun = word?.text === "I" && !/^(?:of|[,.])$/.test(words[end + 1]?.text ?? ".");
    if (!word || pronoun || dateAt(words, end, today)) return end;
    if (isCapitalised(word) || /^\d{1,4}$/.test(word.text)) end += 1;
    else if (word.text === "," && COMPANY_SUFFIXES.has(bare(words[end + 1]))) end += 2;
    else if (word.text === "of" && JOBS.has(bare(words[end - 1]))) return end;
    // "Orange County of California" is two places, where "City of London" is one.
    else if (word.text === "of" && end - at > 1 && TYPE_OF_NOUN.get(bare(words[end - 1])) === "place") return end;
    else if (NAME_PARTICLES.has(word.text) && isCapitalised(words[end + 1])) end += 2;
    // "The University of Illinois at Chicago"
    else if (word.text === "at" && words[at + 1]?.text === "of" && isCapitalised(words[end + 1])) end += 2;
    else if (isQualifier(words, at, end)) return end + 3;
    else if (NAME_PARTICLES.has(word.text) && /^(?:the|la|der|den|los)$/.test(bare(words[end + 1]))) {
      if (!isCapitalised(words[end + 2])) return end;
      end += 3;
    } else return end;
  }
}

/** Mends the tagger's commonest slips: a verb after its subject taken for a noun, and a noun after "the" for a verb. */
function mendVerbs(words: Word[]): void {
  words.forEach((word, at) => {
    const [before, next] = [words[at - 1], words[at + 1]];
    if (word.tag === "VERB" && DETERMINERS.has(before?.text.toLowerCase() ?? "")) {
      word.tag = /(?:ed|en)$/.test(word.lower) && word.lower !== word.lemma ? "ADJ" : "NOUN";
      return;
    }
    if (word.tag === "VERB" || isCapitalised(word) || !before || !next) return;
    const lemma = [word.lower.replace(/ies$/, "y").replace(/s$/, "")].find((stem) => NOUN_LIKE_VERBS.has(stem));
    const agrees =
      lemma === word.lower
        ? before.text === "I" || (isCapitalised(before) && words[at - 2]?.lower === "and")
        : before.text === "," || /^(?:PROPN|NOUN|PRON|CCONJ|ADV)$/.test(before.tag);
    const continues = isCapitalised(next) || DETERMINERS.has(next.lower) || PREPOSITIONS.has(next.lower);
    const takesObject = word.tag === "NOUN" && word.lemma !== word.lower && /^(?:an?|the|both)$/.test(next.text);
    const isPast = /^[a-z-]{3,}ed$/.test(word.text) && continues;
    if (lemma && agrees && continues && next.lower !== "of") Object.assign(word, { tag: "VERB", lemma });
    else if (isCapitalised(before) && (takesObject || isPast)) word.tag = "VERB";
  });
}

function verbEnd(words: Word[], at: number): number {
  let end = at;
  for (let next = at; next < words.length; next++) {
    const word = words[next] as Word;
    if (isAdverb(word)) continue;
    if (!/^(?:AUX|VERB)$/.test(word.tag) || isCapitalised(word)) break;
    end = next + 1;
    if (!/^(?:be|have)$/.test(word.lemma) && word.lower !== "got") break;
  }
  return end;
}

function nounEnd(words: Word[], at: number, today: string | undefined): number {
  let end = at;
  for (let next = at; next < words.length; next++) {
    const word = words[next] as Word;
    const job = JOBS.has(word.lower);
    if (!(NOUN_TAGS.has(word.tag) || job) || PREPOSITIONS.has(word.lower) || dateAt(words, next, today)) break;
    if (word.tag === "VERB" && next === at && !DETERMINERS.has(bare(words[at - 1]))) break;
    const capitalised = isCapitalised(word) && next > 0 && !job;
    if (capitalised && end > at) break;
    // "A national" and "an American" are nouns, when nothing follows for them to describe.
    const alone =
      /^an?$/.test(words[at - 1]?.text ?? "") &&
      word.tag !== "NUM" &&
      /^(?:[,.]|who|of|born)$/.test(words[next + 1]?.text ?? ".");
    if (job || (alone && !capitalised) || (!capitalised && word.tag !== "ADJ" && word.tag !== "NUM")) end = next + 1;
  }
  return end;
}

export function phrases(sentence: string, words: Word[], isName: (text: string) => boolean, today?: string): Phrase[] {
  mendVerbs(words);
  const found: Phrase[] = [];
  let at = 0;
  const add = (kind: Phrase["kind"], from: number, to: number, more?: Partial<Phrase>): void => {
    const own = words.slice(from, to);
    const head = own.at(-1) as Word;
    const text = sentence
      .slice(own[0]?.start, head.end)
      .replace(/[*`[\]]/g, "")
      .replace(/\s+/g, " ");
    found.push({ kind, text, lower: text.toLowerCase().replace("’", "'"), words: own, head, ...more });
    at = to;
  };
  const addName = (from: number, to: number, determiner?: string): void => {
    const described = !determiner && to - from > 2 && isNationality(words[from]?.text ?? "");
    if (described && !words.slice(from, to).some((word) => TYPE_OF_NOUN.has(bare(word)) || !isCapitalised(word))) {
      add("name", from + 1, to);
      return;
    }
    // "Acme CEO Jane Doe" is two names and an office.
    const isOffice = (word: Word): boolean => TYPE_OF_NOUN.get(word.lower) === "person" || TITLES.has(bare(word));
    const office = from + words.slice(from, to).findLastIndex(isOffice);
    const splits = office >= from && office < to - 1 && isCapitalised(words[office + 1]);
    if (!splits || TYPE_OF_NOUN.has(bare(words[to - 1]))) add("name", from, to, { determiner });
    else {
      if (office === from + 1 && /^C.O$/.test(words[office]?.text ?? "")) {
        add("name", from, office);
        add("noun", office, office + 1);
      }
      add("name", office + 1, to, { titled: true });
    }
  };
  while (at < words.length) {
    const date = dateAt(words, at, today);
    const determiner =
      DETERMINERS.has(bare(words[at])) && (at === 0 || words[at]?.text !== "A") ? bare(words[at]) : undefined;
    const from = determiner ? at + 1 : at;
    const noun = nounEnd(words, from, today);
    const name = startsName(words, from, isName) ? nameEnd(words, from, today) : from;
    const verb = verbEnd(words, at);
    const isOffice = name > from && JOBS.has(bare(words[name - 1])) && noun >= name;
    const describes = determiner && determiner !== "the" && noun > name;
    // A name takes no indefinite article, so in "A Quiet Place is" the article belongs to it.
    const isTitle =
      /^An?$/.test(words[at]?.text ?? "") &&
      name > from + 1 &&
      !isOffice &&
      !describes &&
      words.slice(from, name).every((word) => !TYPE_OF_NOUN.has(bare(word)));
    if (date) add("date", at, at + date[1], { when: date[0] });
    else if (name === from + 1 && noun <= from && /^an?$/.test(words[at]?.text ?? ""))
      add("noun", from, name, { determiner });
    else if (isTitle) add("name", at, name);
    else if (name > from && !isOffice && !describes) addName(from, name, determiner);
    else if (noun > from) add("noun", from, noun, { determiner });
    else if (verb > at) add("verb", at, verb);
    else add("word", at, at + 1);
  }
  return found;
}
