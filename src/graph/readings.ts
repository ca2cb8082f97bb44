// Whether two statements say the same of the same subject, wherever each of them puts that subject's name.
import { foldCase, squeeze } from "../base/text.ts";
import { predicateKey } from "./facts.ts";
import type { Lineage, Said } from "./lineage.ts";

/** Scripts that put no space between words. */
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]";
const AFTER_WORD = new RegExp(`(?:'s)?[:,]? |(?<=${UNSPACED})`, "gu");
/** The most words that a name at the start of a text is taken to have. */
const LONGEST_NAME = 6;
export const PRONOUNS = new Set("i he she they it my his her their its".split(" "));

/** One way to divide a statement into whom it is about and what it says of them. */
export interface Reading {
  says: string;
  /** The folded names of the entity that the statement is stored under. */
  names: string[];
  /** The opening words, where these are taken for the name of something else. */
  other?: { name: string; capitalised: boolean };
  /** Whether `says` has one of `names` in it, and so means the same under any entity. */
  selfContained?: boolean;
}

/** Ignores case, spacing, Unicode form and a closing full stop. */
export const plainWords = (text: string): string => squeeze(foldCase(text)).replace(/ ?[.!。]$/, "");

/** A relation reads as the text "works at Acme" does. */
export function phraseOf({ text, predicate, object }: Pick<Said, "text" | "predicate" | "object">): string {
  return text ?? `${predicateKey(predicate ?? "").replaceAll("_", " ")} ${object}`;
}

export function readingsOf(said: Said, lineage: Lineage): Reading[] {
  const names = lineage.namesOf(said.about, said.subject_id);
  if (said.text === null) {
    const objects = lineage.namesOf(said.object, said.object_id);
    return objects.map((object) => ({ says: plainWords(phraseOf({ ...said, object })), names }));
  }
  const whole = plainWords(said.text);
  const words = ` ${whole.replace(/(?:'s)?[,:;]?(?: |$)/g, " ")}`;
  const readings: Reading[] = [
    { says: whole, names, selfContained: names.some((name) => words.includes(` ${name} `)) },
  ];
  const capitals = /^(?:\p{Lu}\S* )*/u.exec(squeeze(said.text))?.[0].match(/ /g)?.length ?? 0;
  for (const { 0: gap, index } of whole.matchAll(AFTER_WORD)) {
    const [name, says] = [whole.slice(0, index), whole.slice(index + gap.length)];
    if (says === "" || readings.length > LONGEST_NAME) break;
    const isOwn = PRONOUNS.has(name) || names.some((own) => own === name || isShortFor(name, own));
    readings.push({ says, names, other: isOwn ? undefined : { name, capitalised: readings.length <= capitals } });
  }
  return readings;
}

/** "mira" and "voss" are short for "mira voss", but "mira" is not for "mira's brother", nor "room" for "room 2". */
export function isShortFor(short: string, long: string): boolean {
  if (long.length <= short.length || !long.includes(short)) return false;
  const [few, all] = [short.replaceAll("_", " "), long.replaceAll("_", " ")];
  return (all.startsWith(`${few} `) || all.endsWith(` ${few}`)) && !/\d|'s |s' /.test(all.replace(few, ""));
}

/** For two readings that say the same: whether it is of the same subject, or of one that may well be. */
export function compareSubjects(
  fresh: Reading,
  rejected: Reading,
  isEntity: (name: string) => boolean,
): "same" | "likely" | undefined {
  if (fresh.other && rejected.other)
    return fresh.other.name === rejected.other.name && isEntity(fresh.other.name) ? "likely" : undefined;
  const other = fresh.other ?? rejected.other;
  const names = fresh.other ? rejected.names : fresh.names;
  const others = other ? [other.name] : rejected.names;
  if (others.some((name) => names.includes(name))) return "same";
  // "Mira Voss drives" may be about Mira, but "Mira never drives" says something else of her.
  const mayBeLonger = other?.capitalised ?? true;
  const alike = others.some((one) =>
    names.some((name) => isShortFor(one, name) || (mayBeLonger && isShortFor(name, one))),
  );
  return alike || (!other && rejected.selfContained) ? "likely" : undefined;
}
