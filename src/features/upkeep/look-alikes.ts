const LEGAL_FORM = / (?:inc|ltd|llc|gmbh|corp|plc|limited)$/;
const LONGEST_NAME = 60;
/** Below these lengths one letter makes another name: Romana and Romania, Maria and Mara. */
const TYPO = { name: 9, word: 6 };

export interface Variant {
  why: string;
  /** A first name, which means someone only if nobody else has it. */
  firstName?: boolean;
  /** It leaves out some of the name, which is therefore the likelier of the two to be right. */
  shortened?: boolean;
}

/**
 * Other keys under which the thing with this name key may have been stored. Digits and symbols are never varied, so
 * Sprint 14 does not lead to Sprint 15, nor C++ to C.
 */
export function variantsOf(key: string, { person }: { person: boolean }): Map<string, Variant> {
  const variants = new Map<string, Variant>([[key, { why: "differ only in case, accents or spacing" }]]);
  if (key.length > LONGEST_NAME) return variants;
  const add = (other: string, why: string, traits?: Omit<Variant, "why">): void => {
    if (other !== "" && !variants.has(other)) variants.set(other, { why, ...traits });
  };
  // A separator between digits counts: 1-12 is not 11-2.
  const words = key
    .replace(/(?<=\p{L})[.,](?= |$)/gu, "")
    .split(/(?<=\p{L})[ _-](?=[\p{L}\p{N}])|(?<=\p{N})[ _-](?=\p{L})/u);
  for (const joint of [" ", "-", "_", ""]) add(words.join(joint), "differ only in punctuation or spacing");

  const plain = words.join(" ");
  add(plain.replace(/^the /, ""), 'differ only by "the"');
  add(plain.replace(LEGAL_FORM, ""), "differ only by an ending such as Inc or Ltd");

  const [first = "", last = ""] = [words[0], words.at(-1)];
  if (person && words.length > 1 && /^\p{L}{2,}$/u.test(first) && /^\p{L}{2,}$/u.test(last)) {
    const [[given], [family]] = [first, last];
    for (const short of [`${given}. ${last}`, `${given} ${last}`, `${first} ${family}.`, `${first} ${family}`])
      add(short, "are a name and a short form of it", { shortened: true });
    add(`${last}, ${first}`, "are one name in two orders");
    add(first, "are a name and a first name that nobody else has", { firstName: true, shortened: true });
  }
  if (key.length >= TYPO.name)
    for (const [typo, shortened] of typosOf(key)) add(typo, "are one slip of the keyboard apart", { shortened });
  return variants;
}

const KEY_ROWS = "qwertyuiop asdfghjkl zxcvbnm";

/** A letter too many is as a rule a key struck twice, or with the one beside it. Any other was left out of the shorter name. */
function mayBeStray(key: string, at: number): boolean {
  const placeOf = (index: number): number => KEY_ROWS.indexOf(key.charAt(index));
  return [at - 1, at + 1].some((beside) => Math.abs(placeOf(beside) - placeOf(at)) <= 1);
}

/** A letter dropped, or two swapped, inside a word. A word's ends are left alone: Daniel is not Daniela. */
function* typosOf(key: string): Generator<[typo: string, shortened: boolean]> {
  for (const { 0: word, index } of key.matchAll(/[a-z]+/g)) {
    if (word.length < TYPO.word) continue;
    for (let at = index + 1; at < index + word.length - 1; at++) {
      yield [key.slice(0, at) + key.slice(at + 1), !mayBeStray(key, at)];
      if (at < index + word.length - 2) yield [key.slice(0, at) + key[at + 1] + key[at] + key.slice(at + 2), false];
    }
  }
}
