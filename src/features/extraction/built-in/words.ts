import model from "wink-eng-lite-web-model";
import winkNLP, { type ItsFunction } from "wink-nlp";

const nlp = winkNLP(model, ["pos"]);

export interface Word {
  text: string;
  lower: string;
  lemma: string;
  /** A Universal Dependencies tag, such as NOUN. */
  tag: string;
  start: number;
  end: number;
}

// The tagger's own tokens cut through Jean-Luc, Node.js and Łódź.
const WORD =
  /(?:\p{Lu}\.){2,}|(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Corp|Co|Ltd)\.(?!\p{L})|\p{L}+(?=n't\b)|n't\b|(?<=[\p{L}\d.])'(?:s|m|re|ve|ll|d)\b|[\p{L}\d][\p{L}\p{M}\d]*(?:(?:[-–./&@_]|(?<=\d)[,:](?=\d)|'(?!(?:s|m|re|ve|ll|d)\b))[\p{L}\p{M}\d]+)*(?:\+\+|#)?|[^\s*_`[\]]/gu;

const CONTRACTIONS = new Map(
  Object.entries({ "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "n't": "not" }),
);

/** A plain word of the same kind. The tagger keeps every new word for good, so ids and numbers must not reach it. */
function standIn(text: string): string {
  const full = CONTRACTIONS.get(text);
  if (full) return full;
  if (/^(?:[A-Za-z]{1,20}|'s|[,.;:()!"])$/.test(text)) return text;
  if (/^\d/.test(text)) return "12";
  if (/^\p{Lu}/u.test(text)) return "Smith";
  return /-([a-z]{1,20})$/.exec(text)?.[1] ?? (/^\p{L}/u.test(text) ? "item" : ",");
}

export function tagged(sentence: string): Word[] {
  const found = [...sentence.replaceAll("’", "'").matchAll(WORD)];
  const plain = found.map(([text]) => standIn(text));
  const tokens = nlp.readDoc(plain.join(" ").replace(/ (?='s)/g, "")).tokens();
  const values = tokens.out();
  const tags = tokens.out(nlp.its.pos);
  const lemmas = tokens.out(nlp.its.lemma as ItsFunction<string>);
  let token = 0;
  let tokenAt = 0;
  let wordAt = 0;
  return found.map(({ 0: text, index: start }, index) => {
    while (token < values.length - 1 && tokenAt + (values[token]?.length ?? 0) <= wordAt) {
      tokenAt += values[token++]?.length ?? 0;
    }
    wordAt += plain[index]?.length ?? 0;
    const lower = text.toLowerCase();
    const lemma = plain[index] === text || CONTRACTIONS.has(text) ? (lemmas[token] ?? text).toLowerCase() : lower;
    return { text, lower, lemma, tag: tags[token] ?? "X", start, end: start + text.length };
  });
}

/** Whether a word that starts a sentence reads as an ordinary plural without its capital: "Sales", but not "Ines". */
export function isPlainPlural(text: string): boolean {
  const word = text.endsWith("s") ? tagged(`the ${text.toLowerCase()} are`)[1] : undefined;
  return word !== undefined && word.lemma !== word.lower;
}

/** Whether a capitalised word is one of the language's own, as "Backlog" is and "Marta" is not. */
export function isOrdinaryWord(text: string): boolean {
  const lower = text.toLowerCase();
  return /^[a-z]{1,20}$/.test(lower) && tagged(lower)[0]?.tag !== "PROPN" && !nlp.readDoc(lower).isOOV(lower);
}

export const isCapitalised = (word: Word | undefined): boolean => /^\p{Ll}?\p{Lu}/u.test(word?.text ?? "");

export function thirdPerson(verb: string): string {
  if (/[^aeiou]y$/.test(verb)) return `${verb.slice(0, -1)}ies`;
  return /(?:[sxzo]|[cs]h)$/.test(verb) ? `${verb}es` : `${verb}s`;
}
