import { stopwords as danish } from "@orama/stopwords/danish";
import { stopwords as dutch } from "@orama/stopwords/dutch";
import { stopwords as finnish } from "@orama/stopwords/finnish";
import { stopwords as french } from "@orama/stopwords/french";
import { stopwords as german } from "@orama/stopwords/german";
import { stopwords as hungarian } from "@orama/stopwords/hungarian";
import { stopwords as italian } from "@orama/stopwords/italian";
import { stopwords as japanese } from "@orama/stopwords/japanese";
import { stopwords as mandarin } from "@orama/stopwords/mandarin";
import { stopwords as norwegian } from "@orama/stopwords/norwegian";
import { stopwords as portuguese } from "@orama/stopwords/portuguese";
import { stopwords as russian } from "@orama/stopwords/russian";
import { stopwords as swedish } from "@orama/stopwords/swedish";
import { ara, ces, ell, ind, pol, ron, spa, tur, ukr, vie } from "stopword";

export interface Language {
  /** Letters that give it away. Absent if it is written in Latin ones. */
  script?: RegExp;
  stopWords: readonly string[];
  /** Words of asking that the library's list lacks. */
  asking?: string;
  /** An ending that the stemmer leaves on. */
  ending?: RegExp;
  /** What the stemmer takes from the front of a word. */
  prefixes?: string[];
  stemmer?: () => Promise<{ stemmer(word: string): string }>;
}

/**
 * The languages besides English. Of the two libraries' lists, each takes the one with fewer words that carry meaning.
 * Where two fit a text equally, the earlier is taken.
 */
export const LANGUAGES: readonly Language[] = [
  {
    stopWords: spa,
    asking: `es son era fue ser está están estoy hay ha han he tiene tengo puedo puede cuáles cuánto cuánta cuántos cuántas
      quiénes este esta esto estos estas esa esos esas unos unas mis tus yo les entre`,
    stemmer: () => import("@orama/stemmers/spanish"),
  },
  {
    stopWords: german,
    asking: "wer wem wen wessen wann warum wieso weshalb woher wohin womit wofür beim gibt soll hast",
    stemmer: () => import("@orama/stemmers/german"),
    ending: /(?<=.{4})(?:t?et|t)$/,
  },
  {
    stopWords: french,
    asking: "où quoi quand comment pourquoi combien lequel laquelle ça chez très peux peut",
    stemmer: () => import("@orama/stemmers/french"),
  },
  {
    stopWords: portuguese,
    asking: "é onde quais quanto quanta quantos quantas porque posso pode",
    stemmer: () => import("@orama/stemmers/portuguese"),
  },
  { stopWords: italian, asking: "quando cosa qual quali posso può", stemmer: () => import("@orama/stemmers/italian") },
  {
    stopWords: dutch,
    asking: "waar wanneer waarom welk welke hoeveel",
    stemmer: () => import("@orama/stemmers/dutch"),
  },
  { stopWords: swedish, stemmer: () => import("@orama/stemmers/swedish") },
  { stopWords: danish, stemmer: () => import("@orama/stemmers/danish") },
  { stopWords: norwegian, stemmer: () => import("@orama/stemmers/norwegian") },
  { stopWords: finnish, stemmer: () => import("@orama/stemmers/finnish") },
  { stopWords: tur, stemmer: () => import("@orama/stemmers/turkish") },
  { stopWords: hungarian, stemmer: () => import("@orama/stemmers/hungarian") },
  { stopWords: ron, stemmer: () => import("@orama/stemmers/romanian") },
  { stopWords: pol },
  { stopWords: ces },
  { stopWords: ind },
  { stopWords: vie },
  { script: /[іїєґ]/i, stopWords: ukr, stemmer: () => import("@orama/stemmers/ukrainian") },
  { script: /[а-я]/i, stopWords: russian, stemmer: () => import("@orama/stemmers/russian") },
  { script: /[α-ω]/i, stopWords: ell },
  {
    script: /[\u0621-\u064a]/,
    stopWords: ara,
    prefixes: ["ال", "وال", "بال", "لل", "و", "ب", "ل"],
    stemmer: () => import("@orama/stemmers/arabic"),
  },
  { script: /[\u3041-\u30fa]/, stopWords: japanese },
  { script: /[\u4e00-\u9fff]/, stopWords: mandarin },
  // Any other script.
  { script: /./, stopWords: [] },
];

/** Written with accents, in Latin letters, and with no word that tells which language. */
export const UNKNOWN: Language = { stopWords: [] };
