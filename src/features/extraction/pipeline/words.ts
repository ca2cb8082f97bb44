import { distinct } from "../../../base/lists.ts";
import { foldCase } from "../../../base/text.ts";
import type { Search } from "../../../knowledge/search.ts";

/** The share of a name's words that the text must have. An event is named by a sentence of the extractor's own. */
const SHARE = { name: 1 / 2, event: 1 / 3 };
/** Words that begin alike for this long are taken for forms of one, in any language. */
const ROOT = 5;

/** A text, for asking whether it has a name in it, however that is inflected or shortened. */
export class Words {
  readonly text: string;
  readonly #search: Search;
  readonly #roots: Set<string>;

  constructor(text: string, search: Search) {
    this.text = text;
    this.#search = search;
    this.#roots = new Set(this.#rootsOf(text));
  }

  have(name: string, type?: string): boolean {
    const roots = this.#rootsOf(name.replace(/ \([^()]*\)$/, ""));
    if (roots.length === 0) return foldCase(this.text).includes(foldCase(name));
    const missing = roots.filter((root) => !this.#roots.has(root));
    // Sprint 15 is not Sprint 14.
    if (type !== "event" && missing.some((root) => /\d/.test(root))) return false;
    return roots.length - missing.length >= roots.length * SHARE[type === "event" ? "event" : "name"];
  }

  haveSome(words: string): boolean {
    return this.#rootsOf(words).some((root) => this.#roots.has(root));
  }

  #rootsOf(text: string): string[] {
    return distinct(this.#search.termsOf(text).map((term) => (/\d/.test(term) ? term : term.slice(0, ROOT))));
  }
}
