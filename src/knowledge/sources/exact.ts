// A source that reads back exactly. Its passages cover all of its text, white space included, so there is no second copy
// for forget, erase or undo to miss.
import { groupBy, idsOf } from "../../base/lists.ts";
import { masked } from "../../base/secrets.ts";
import { digest } from "../../base/text.ts";
import type { Passage, Source } from "../../graph/schema.ts";
import type { View } from "../../graph/view.ts";
import { elided } from "./masks.ts";
import { keyed, type Piece, type PreparedSource } from "./prepare.ts";
import { inOrder } from "./quotes.ts";
import { cutToSize, sized, splitDocument } from "./split.ts";

/** How refs begin in a document that is searched by other words than its text. */
const REF = { textOnly: "text:", searchOnly: "search:" };
const LINE_END = /\r\n?|\n/g;

export const isSearched = ({ ref }: Pick<Passage, "ref">): boolean => !ref?.startsWith(REF.textOnly);
const isText = ({ ref, speaker }: Passage): boolean => speaker !== null || !ref?.startsWith(REF.searchOnly);
const breaksIn = (text: string): number => text.match(LINE_END)?.length ?? 0;

/** Its texts must have been redacted. */
export async function prepareExact(given: {
  name: string;
  title?: string;
  text: string;
  searchBy?: string[];
}): Promise<PreparedSource> {
  const { name, title = null, text, searchBy } = given;
  const own = await tiles(text);
  const sought = (searchBy ?? []).flatMap((one) => cutToSize(one)).map((part) => ({ parts: [part] }));
  const { pieces } = await keyed(name, [...own, ...sought]);
  const refAt = (index: number): string | undefined =>
    searchBy && `${index < own.length ? REF.textOnly : REF.searchOnly}${index + 1}`;
  return {
    name,
    title,
    place: null,
    replace: true,
    mayBeEmpty: true,
    digest: digest(JSON.stringify({ title, text, searchBy })),
    pieces: pieces.map((piece, index) => ({ ...piece, ref: refAt(index) })),
    isDocument: true,
    distinctive: false,
    secrets: 0,
  };
}

/** Cuts a text where any document is cut, leaving nothing out. */
async function tiles(text: string): Promise<Omit<Piece, "key">[]> {
  const lines = [0, ...Array.from(text.matchAll(LINE_END), (found) => found.index + found[0].length)];
  const blocks = await splitDocument(text);
  const starts = [0, ...blocks.slice(1).map(({ firstLine }) => lines[firstLine - 1] ?? text.length)];
  const parts: { text: string; headings: string[] }[] = [];
  for (const [index, start] of starts.entries()) {
    for (const part of sized(text.slice(start, starts[index + 1]))) {
      const last = parts.at(-1);
      if (last && !(/\S/.test(part) && /\S/.test(last.text))) last.text += part;
      else if (part) parts.push({ text: part, headings: blocks[index]?.headings ?? [] });
    }
  }
  let line = 1;
  return parts.map(({ text: part, headings }) => {
    const above = headings.length > 0 ? JSON.stringify(headings) : null;
    const layout = { headings: above, first_line: line, last_line: line + breaksIn(part.trimEnd()) };
    line += breaksIn(part);
    return { parts: [part], layout };
  });
}

/** By name, the text of the sources that these deliveries make up, without any words that were forgotten. */
export async function textsOf(view: View, deliveries: readonly Source[]): Promise<Map<string, string>> {
  const names = new Map(deliveries.map(({ id, name }) => [id, name]));
  const passages = (await view.find("passages", "source_id", idsOf(deliveries))).sort(inOrder);
  const masks = groupBy(await view.find("masks", "passage_id", idsOf(passages)), (mask) => mask.passage_id);
  const bySource = groupBy(passages, (passage) => names.get(passage.source_id));
  const textOf = (name: string): string =>
    joined(bySource.get(name) ?? [], (passage) => elided(passage.text, masks.get(passage.id) ?? []));
  return new Map([...new Set(names.values())].map((name) => [name, textOf(name)]));
}

/** A source's passages, in order, as one text. */
export function joined(passages: readonly Passage[], wordsOf: (passage: Passage) => string): string {
  return passages
    .filter(isText)
    .map((passage, at, all) => gap(all[at - 1], passage) + wordsOf(passage))
    .join("");
}

/** What `ingest` stored has lost the white space between its passages. */
function gap(before: Passage | undefined, next: Passage): string {
  if (!before || (before.source_id === next.source_id && before.last_line === (next.first_line ?? 0))) return "";
  return /\s/.test(before.text.slice(-1)) ? "" : "\n\n";
}

/** Of the text as it is read, so that it changes when the owner forgets or erases words, and tells nothing of a secret. */
export const versionOf = (text: string): string => digest(masked(text));
