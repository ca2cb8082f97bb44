// People know a topic by a word of its name, and seldom by the first.
import { byText } from "../../base/lists.ts";
import { foldAccents } from "../../base/text.ts";

const wordsOf = (text: string): string[] => foldAccents(text).match(/[\p{L}\p{M}\p{N}+#]+/gu) ?? [];

/** Those of the names that hold every word of `text`. Whole words come first, then the starts of words, then the shortest. */
export function namesHolding(text: string, names: readonly string[]): { name: string; isWhole: boolean }[] {
  const sought = wordsOf(text);
  if (sought.length === 0) return [];
  const found = names.flatMap((name) => {
    const own = wordsOf(name);
    const holds = (test: (word: string, part: string) => boolean): boolean =>
      sought.every((part) => own.some((word) => test(word, part)));
    if (!holds((word, part) => word.includes(part))) return [];
    const isWhole = holds((word, part) => word === part);
    return { name, isWhole, fit: Number(isWhole) + Number(holds((word, part) => word.startsWith(part))) };
  });
  return found.sort((a, b) => b.fit - a.fit || a.name.length - b.name.length || byText(a.name, b.name));
}
