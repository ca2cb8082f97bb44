// The signs that words are not meant as true now. Each errs towards storing nothing.
import { isRelay } from "../extractor.ts";
import { DOUBT, FEELING_VERBS, NEGATION } from "./lexicon.ts";
import type { Phrase } from "./phrases.ts";
import { isCapitalised, type Word } from "./words.ts";

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", "\\s+")})`;

/** What is said of a statement that does not stand. */
const VERDICT = anyOf(`wrong false untrue incorrect inaccurate mistaken? outdated out_of_date obsolete stale superseded
  rejected declined denied refused vetoed withdrawn retracted cancell?ed dropped scrapped abandoned discarded reverted
  reversed overruled postponed deferred parked shelved proposed suggested planned pending tentative unconfirmed undecided
  voted_down turned_down called_off ruled_out fell_through debunked lies? typo nonsense jokes? joking kidding`);
const REPORTING = anyOf("says? said tells? told hear[ds]? reckons? insists? suggests? thinks? thought");

/** A heading, label or lead-in over things that are not so, or not yet. */
export const UNSETTLED = new RegExp(
  `\\b${anyOf(`${VERDICT} ${REPORTING} if not no never \\w+n['’]t todos? to[-\\s]do tbd tbc actions? agenda goals? aims? targets?
    objectives? risks? claims? maybe q next future upcoming plans? planning roadmap ideas? proposals? propose suggestions?
    recommendations? options? alternatives? considered drafts? wish(?:es|list)? rumou?rs? gossip myths? misconceptions?
    errors? mistakes questions? hypothe\\w+ assumptions? predictions? forecasts? guess(?:es)? scenarios? examples? samples?
    templates? fiction suppose imagine assume unverified disputed verify confirm old previously deprecated archived?
    would could should will`)}\\b`,
  "i",
);

/** Whether what stands under a heading is unsettled, or is an assistant's turn in a saved chat. */
export function unsettlesSection(heading: string): boolean {
  const words = heading.match(/\p{L}+/gu) ?? [];
  return UNSETTLED.test(heading) || (words.length === 1 && isRelay(words[0]));
}

/** A sentence after which the rest of its paragraph is make-believe or someone's word. */
export const SUPPOSING = new RegExp(
  `^\\W*${anyOf("imagine suppose assume pretend picture say what_if if let['’]?s for_example")}\\b|^\\W*${VERDICT}\\W*$|\\b${anyOf(
    "propos(?:als?|e[ds]?) suggest(?:ions?|ed|s) rumou?rs? gossip hypothetical(?:ly)? scenario dream(?:t|ed)? role-?play (?:the|my|our|one|an)_(?:plan|idea|option)",
  )}\\b`,
  "i",
);

/** A sentence that takes back the one before it. */
export const RETRACTING = new RegExp(
  `^\\W*(?:${anyOf("oh ah hmm um actually but well sorry status outcome result decision update edit")}\\W+){0,3}(?:${[
    `${anyOf("no nope wait oops sorry not")}\\s*(?:[,.!—–-]|$)`,
    `${anyOf("correction no_wait no_longer (?:scratch|strike|ignore|forget|disregard)_(?:that|this|it) never_?mind i_meant? my_(?:mistake|bad) or_(?:so|rather|not|maybe|was|is) at_least not_(?:any|really|true|yet|so|quite|now|since|agreed|approved) jk")}\\b`,
    `(?:just\\s+|only\\s+|i\\s+(?:was\\s+)?)?(?:${VERDICT}|lied)\\b(?![^.:]{0,20}:|\\W+\\w+\\s+\\w+\\s+\\w)`,
    `(?:that|this|the\\s+(?:proposal|motion|idea|plan|deal|move))\\b[^.]{0,30}?(?:\\b(?:${VERDICT}|not|never|no\\s+longer|changed|failed)|n['’]t)\\b`,
    `(?:it|we|they|the\\s+\\w+)\\b[^.]{0,12}?\\b${VERDICT}(?:\\s+(?:it|that|this))?\\W*$`,
    `(?:he|she|it|i)\\s+(?:does|do|did|is|was)(?:n['’]t|\\s+not)(?:\\s+any\\s?more)?\\s*(?:[,.!]|$)`,
  ].join("|")})`,
  "i",
);

const UNSURE =
  /[?？❌✗✘🚫]|\/s\b|\bas long as\b|\b(?:sources|some|people|they|reports) (?:say|said|suggest)\b|\bI(?:'ve)? heard?\b/iu;
/** A label with no colon: "TODO Pat leads Search". */
const FLAGGED = new RegExp(`^\\W*(?:${VERDICT}|todo|fixme|proposal|idea|draft|option|plan|action)\\b`, "i");
/** In what follows a statement, these limit it, put it off, or make it someone's word. */
const QUALIFYING = new RegExp(
  `\\b${anyOf(`${VERDICT} ${REPORTING} proposal plan draft ideally hopefully eventually starting effective beginning
    as_of subject_to provided providing depending should would could might going_forward next future used_to any_?more
    i_meant? sorry wait oops correction
    or_(?:so|rather|not|maybe|was|is|did|does) afaik iirc per(?!_(?:day|week|month|year|cent)) moved left quit resigned last_i formerly previously`)}\\b|, (?:right|correct|yes|eh)\\W*$`,
  "i",
);
/** These the grammar would take for a place or an object. */
const NOT_NOW = new RegExp(
  `\\b${anyOf(`in_(?:theory|principle|name) on_paper in_(?:my|his|her|our|the|this)_(?:novel|story|script|game|mock-?up|demo) (?:from|by)_(?:q[1-4]|then|spring|summer|autumn|fall|winter) in_(?:\\d+|an?|two|three|four|five|six|a_few)_(?:day|week|month|year)s?`)}\\b`,
  "i",
);
const CONTRAST = /^(?:but|though|although|except|however|yet|actually|[—–-])$/;
/** "Left Acme at five" is no news of a job. */
const FOR_THE_DAY =
  /\b(?:left|quit)\b.*\b(?:early|late|lunch|home|noon|o'clock|(?:at|around|before|after) (?:\d|five|six|four)|for (?:an?|the) [a-z])/i;
const PAST_STATE =
  /^(?:had |was |were |(?:was|were|worked|lived|led|managed|served|studied|owned|ran|chaired|taught|played|headed|used)$)/;
const PRESENT_CHANGE =
  /^(?:joins|leaves|quits|moves|relocates|starts|takes|retires|resigns|replaces|succeeds|transfers)$/;

const casts = (word: Word, index: number): boolean =>
  (index === 0 || !isCapitalised(word)) && (DOUBT.has(word.lower) || DOUBT.has(word.lemma));

/** Whether a sentence asks, doubts or is flagged, so that none of it counts. */
export const isDoubted = (sentence: string, words: Word[]): boolean =>
  [UNSURE, FLAGGED, NOT_NOW, FOR_THE_DAY].some((sign) => sign.test(sentence)) || words.some(casts);

/** Whether brackets hold more than names, nouns and numbers, and so may correct or limit what they follow. */
export function hasRemark(sentence: string, tag: (text: string) => Word[]): boolean {
  const unlinked = sentence.replace(/\[\[[^\]]*\]\]|\[[^\]]*\]\([^)]*\)/g, "");
  return [...unlinked.matchAll(/[([]([^()[\]]*)/g)].some(
    ([, inner = ""]) =>
      UNSETTLED.test(inner) ||
      QUALIFYING.test(inner) ||
      /\b(?:until|till|from|former|ex)\b|^\d{4}\s*[-–]\s*\d+$/i.test(inner) ||
      tag(inner).some(
        (word) => !isCapitalised(word) && /^(?:VERB|AUX|ADV|PRON|INTJ)$/.test(word.tag) && word.lower !== "born",
      ),
  );
}

function isPast({ words, head }: Phrase): boolean {
  const first = words.find(({ tag }) => tag !== "ADV")?.lower ?? "";
  if (/^(?:is|are|am|'m|'re)$/.test(first)) return false;
  if (/^(?:was|were|had|quit)$/.test(first) || head.lower.endsWith("ed")) return true;
  return head.lower !== head.lemma && !/(?:s|ing)$/.test(head.lower);
}

/** Whether a start or an end lies ahead. A bare "Friday" or "March" is the last one only beside a verb in the past. */
export function looksAhead(all: Phrase[]): boolean {
  return all.some((phrase, at) => {
    if (phrase.kind === "verb") return PRESENT_CHANGE.test(phrase.head.lower);
    const isVerb = ({ kind }: Phrase): boolean => kind === "verb";
    const verb = (): Phrase | undefined => all.slice(0, at).findLast(isVerb) ?? all.find(isVerb);
    const ends =
      /^(?:until|till|til)$/.test(phrase.lower) ||
      (phrase.lower === "through" && /^\p{Lu}|^the end/u.test(all[at + 1]?.text ?? "") && all[at + 1]?.kind !== "name");
    if (ends) return !PAST_STATE.test(verb()?.lower ?? "");
    if (phrase.lower === "after") return !isPast(verb() ?? phrase);
    if (!phrase.when) return false;
    if (phrase.when.future) return true;
    const behind = /\d{4}|^last|ago$|^yesterday|^today/.test(phrase.lower) || all[at - 1]?.lower === "since";
    const said = verb();
    return !behind && said !== undefined && !isPast(said);
  });
}

/** Whether the words after the last statement take it back or hedge it: "Bob works at Acme no more". */
export function takesBack(rest: Phrase[]): boolean {
  if (/^(?:or|whenever|only)$/.test(rest[0]?.lower ?? "")) return true;
  const plain = rest.filter(({ kind }) => kind !== "name");
  if (QUALIFYING.test(plain.map(({ lower }) => lower).join(" "))) return true;
  // "But I don't like it" leaves the job standing.
  if (rest.some(({ head }) => FEELING_VERBS.has(head.lemma))) return false;
  return rest.some(({ lower, words }, at) => {
    const sets = lower === "not" && [1, 2].some((ahead) => rest[at + ahead]?.kind === "name");
    return CONTRAST.test(lower) || (!sets && words.some((word) => NEGATION.has(word.lower) && !isCapitalised(word)));
  });
}
