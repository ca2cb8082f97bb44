import { foldAccents, head } from "../../../base/text.ts";
import { LANGUAGES, type Language, UNKNOWN } from "./languages.ts";
import { STOP_WORDS, stopWordsOf } from "./stop-words.ts";
import { isUnspaced } from "./terms.ts";

/** So much of a text shows its language. */
const OPENING = 400;
/** Other languages' stop words that English has too, as words, names or jargon. It takes two to count as one. */
export const ALSO_ENGLISH: ReadonlySet<string> = new Set(
  `ad ada ai ale allen alt ami ar ate atp au aura aux av az ban bar bare ben bi bile bin bo ca care cat cc cd ce chi ci
  cite co col com come comment con cu dale dan dat data del dell den des di die dig din dir dog doi dom door dos dove
  ea ed eden eg ella ellen em end era es est et eu eve ex face far fi fire fra gore ha ham han hat hay hem hit ho id
  ie ii iii ile ill inn ins io jim jo kan ken kim kin kirk kit ko ku li lo luc ma maine man mas mast mate med meg men
  mere met mi mia min mina mind mine mint mir mit mm mod mon most multi nah nam nas ne ned nell nic non ns nun ode ok
  om one op opt os over pa pan par para pas per pet pic pod pot pour pre prima pro proto ram rang rank rat re roi sa
  sale sam sans sara se sedan ser sin sit so son sub sue ta tag take tale tam tanya tar tau ten theo ti tie tied til
  till tim tom ton tri tu ty uber um un under van var vase ve vi via vice von want war wat we will wong ya yang yo
  zero`.split(/\s+/),
);

/** Addresses, paths, identifiers and code are in no language. */
const CODE = /`[^`]*`|[!-~]*(?:[/\\@=\d]|\w\.\w)[!-~]*/g;

/** The small words of a name, as in Ana de la Cruz. */
const IN_NAME = /(?<= [A-Z][^\s,.]{1,30})(?: (?:de[lrn]?|d[aiou]s?|l[aeo]s?|v[ao]n|al|el)){1,2}(?= [A-Z])/g;

/**
 * The language of a text, unless it is English or too short to tell. Its script tells, or else its stop words and accents
 * do, by outnumbering the English stop words.
 */
export function languageOf(text: string): Language | undefined {
  const prose = head(text, OPENING).normalize("NFC").replace(CODE, " ").replace(IN_NAME, "");
  const latin = prose.match(/[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ]+/g) ?? [];
  // Capitals mark names and abbreviations, which any language borrows.
  const plain = latin.filter((word, at) => word === word.toLowerCase() || (at === 0 && /^.[^A-Z]*$/.test(word)));
  const words = [...new Set(plain.map(foldAccents))].filter((word) => word.length > 1);
  const english = words.filter((word) => STOP_WORDS.has(word));

  const other = /[\u0370-\u1dff\u3040-\ud7ff]/.test(prose) ? (prose.match(/[^\P{L}\p{sc=Latin}]{2,}/gu) ?? []) : [];
  const written = other.reduce((sum, run) => sum + (isUnspaced(run) ? run.length / 2 : 1), 0);
  if (written > english.length && written * 2 > plain.length)
    return LANGUAGES.find(({ script }) => script?.test(other.join("")));

  const accents = plain.filter((word) => /[^A-Za-z]/.test(word)).length / 2;
  let [best, most] = [UNKNOWN, 0];
  for (const language of LANGUAGES.filter(({ script }) => !script)) {
    const own = stopWordsOf(language);
    const votes = words.reduce((sum, word) => sum + (own.has(word) ? voteOf(word) : 0), 0);
    if (votes > most) [best, most] = [language, votes];
  }
  const against = english.filter((word) => !stopWordsOf(best).has(word)).length;
  return most + accents >= 1 + against ? best : undefined;
}

/** Whether a text has a stop word that English alone has. */
export function isEnglish(text: string): boolean {
  return /\b(?:the|what|which|who|when|where|why|how|does|did|and|with|from|that|this|you)\b/i.test(text);
}

function voteOf(word: string): number {
  if (STOP_WORDS.has(word)) return 0;
  return ALSO_ENGLISH.has(word) ? 0.5 : 1;
}
