import type { Validity, Verb } from "./claims.ts";
import type { Cursor } from "./cursor.ts";
import { FORMER, NEGATION, NOUN_LIKE_VERBS, PREPOSITIONS } from "./lexicon.ts";
import type { Phrase } from "./phrases.ts";

export const PREPOSITION = new RegExp(`^(?:${[...PREPOSITIONS].join("|")})$`);

/** Adds any dates here to the span. */
export function dates(cursor: Cursor, span: Validity): void {
  for (;;) {
    const led = cursor.sees(PREPOSITION) || cursor.sees(/^back$/) ? 1 : 0;
    const skip = led + (cursor.sees(/^back$/) && cursor.sees(/^in$/, 1) ? 1 : 0);
    if (!cursor.sees("date", skip)) return;
    const link = skip ? cursor.peek(skip - 1)?.lower : "on";
    const iso = cursor.peek(skip)?.when?.iso;
    if (iso && (link === "until" || (link === "to" && span.validFrom))) span.validUntil = iso;
    else if (iso && /^(?:in|on|since|from|during)$/.test(link ?? "")) span.validFrom = iso;
    cursor.at += skip + 1;
  }
}

/** Nothing for a form that states no fact, such as a command's bare verb or a lone "-ing". */
export function verbOf({ words, head }: Phrase, bareAgrees: boolean): Verb | undefined {
  if (words.some((word) => NEGATION.has(word.lower))) return undefined;
  const helpers = words.filter((word) => word !== head && word.tag !== "ADV");
  const be = helpers.findLast((word) => /^(?:be|get)$/.test(word.lemma));
  const perfect = helpers.some((word) => word.lemma === "have");
  const ongoing = head.lower.endsWith("ing") && head.lower !== head.lemma;
  const { lower: form, lemma } = head;
  const once = words.some((word) => FORMER.has(word.lower));
  const wasSo = words.some((word) => /^(?:was|were|had|got)$/.test(word.lower));
  if (lemma === "become" && form !== "becomes") return { lemma: "be", form, passive: false, past: false };
  if (lemma === "be") return { lemma, form, passive: false, past: wasSo || once };
  // "Is moving to" and "is joining" are plans as often as not.
  if (ongoing)
    return be && !wasSo && NOUN_LIKE_VERBS.has(lemma) ? { lemma, form, passive: false, past: false } : undefined;
  if (be) return be.lower === "being" ? undefined : { lemma, form, passive: true, past: wasSo || perfect || once };
  if (form === "quit") return { lemma, form, passive: false, past: true };
  if (form === lemma && !form.endsWith("ed") && !perfect && !bareAgrees) return undefined;
  const past = perfect || form.endsWith("ed") || (form !== lemma && !form.endsWith("s"));
  return { lemma, form, passive: false, past };
}

/** The verb that "started working" or "used to work" leads to. The first still holds, and the second no longer does. */
export function phased(cursor: Cursor, { lower }: Phrase): Verb | undefined {
  const past = lower === "used";
  if (!past && !/^(?:(?:have|has|'ve|'s) )?(?:just |recently )?(?:started|began|begun)$/.test(lower)) return undefined;
  return cursor.attempt(() => {
    const infinitive = cursor.take(/^to$/);
    const said = cursor.peek()?.lower ?? "";
    const stem = infinitive ? said : past ? "" : said.replace(/ing$/, "");
    const lemma = [stem, `${stem}e`].find((form) => /^(?:work|live|manage|own|study|use)$/.test(form));
    if (!lemma) return undefined;
    cursor.at++;
    return { lemma, form: `${lemma.replace(/y$/, "i").replace(/e$/, "")}ed`, passive: false, past, begun: !past };
  });
}

/** The next phrase as a passive, if it is a lone participle before a preposition: "based in", "led by". */
export function participle(cursor: Cursor): Verb | undefined {
  const phrase = cursor.peek();
  if (phrase?.kind !== "verb" || !cursor.sees(PREPOSITION, 1)) return undefined;
  const { lemma, lower: form } = phrase.head;
  if (phrase.words.some((word) => word.tag === "AUX" || NEGATION.has(word.lower)) || /(?:s|ing)$/.test(form))
    return undefined;
  cursor.at++;
  return { lemma, form, passive: true, past: true };
}

/** Passes over words that can neither deny nor embed what follows, if a comma or an "and" ends them. */
export function skipPlainWords(cursor: Cursor): void {
  const isPlain = (): boolean =>
    cursor.sees("word")
      ? cursor.sees(PREPOSITION) ||
        cursor.sees(/^(?:an?|the|his|her|its|my|\d.*)$/) ||
        cursor.peek()?.head.tag === "ADJ"
      : cursor.peek() !== undefined && !cursor.sees("verb");
  cursor.attempt(() => {
    while (isPlain()) cursor.at++;
    return cursor.sees(/^(?:and|but|[,;])$/);
  });
}
