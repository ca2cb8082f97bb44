import { digest } from "../../../base/text.ts";
import { Unreadable } from "../../../base/unreadable.ts";
import { textOf } from "../formats/markdown/document.ts";
import { linkKey, stemOf } from "../formats/markdown/file-names.ts";
import { type ParsedFile, parseFile, titleOf } from "./parse.ts";

export const short = (text: string): string => digest(text, 12);

/** Basic Memory also resolves a link by the permalink that its words would make. */
const slugOf = (link: string): string => short(linkKey(link).replace(/[\s_]+/g, "-"));

/** What links can call a note, in digests: its title as it is, then as slugs its title, stem, path and permalink. */
export type Handles = [title: string, ...slugs: string[]];

/** A link, as it is and as a slug. */
export type Link = [exact: string, slug: string];

export function handlesOf(path: string, parsed: ParsedFile): Handles {
  const title = titleOf(path, parsed);
  return [short(title), ...[title, stemOf(path), path, textOf(parsed.front.permalink) || path].map(slugOf)];
}

export const linkOf = (typed: string): Link => [short(typed), slugOf(typed.replace(/^memory:\/\//, ""))];

/** The notes of a folder, by what links call them. It holds no titles, so a note is read when its name is needed. */
export class NoteIndex {
  readonly handles: Map<string, Handles>;
  readonly #folder: string;
  readonly #byTitle = new Map<string, string>();
  readonly #bySlug = new Map<string, string>();
  readonly #titles: Map<string, string>;

  /** `handles` and the `titles` at hand are by path, the first in the folder's order. */
  constructor(folder: string, handles: Map<string, Handles>, titles: Map<string, string>) {
    [this.#folder, this.handles, this.#titles] = [folder, handles, titles];
    for (const [path, [title, ...slugs]] of handles) {
      if (!this.#byTitle.has(title)) this.#byTitle.set(title, path);
      for (const [index, slug] of slugs.entries())
        if (index > 1 || !this.#bySlug.has(slug)) this.#bySlug.set(slug, path);
    }
  }

  /** Differs whenever the name of the note or of what it links to does. */
  binding(path: string, links: Link[]): string {
    const marks = [path, ...links.map((link) => this.#target(link))].map(
      (note = "") => `${this.handles.get(note)?.[0]} ${this.#isSecond(note) ? note : ""}`,
    );
    return short(marks.join("\n"));
  }

  async nameAt(path: string): Promise<string> {
    if (!this.#titles.has(path)) {
      const parsed = await parseFile(this.#folder, path);
      this.#titles.set(path, parsed instanceof Unreadable ? stemOf(path) : structuredClone(titleOf(path, parsed)));
    }
    const title = this.#titles.get(path) as string;
    return this.#isSecond(path) ? `${title} (${path.replace(/\.\w+$/, "")})` : title;
  }

  async nameFor(typed: string): Promise<string> {
    const path = this.#target(linkOf(typed));
    return path === undefined ? typed : this.nameAt(path);
  }

  #target([exact, slug]: Link): string | undefined {
    return this.#byTitle.get(exact) ?? this.#bySlug.get(slug);
  }

  #isSecond(path: string): boolean {
    const [title] = this.handles.get(path) ?? [];
    return title !== undefined && this.#byTitle.get(title) !== path;
  }
}
