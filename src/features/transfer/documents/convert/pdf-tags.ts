import { isSameLine, type Piece, rowsOf } from "./pdf-layout.ts";

/** A part of a page's structure, or with an `id`, some of its text. */
export interface Tag {
  role?: string;
  id?: string;
  children?: Tag[];
}

/** What is outside the tags is page numbers and running heads, unless there is too much of it for that. */
const LEAST_TAGGED = 0.8;
const ELEMENTS: Record<string, string> = {
  Title: "h1",
  H: "h2",
  BlockQuote: "blockquote",
  Caption: "p",
  TOCI: "p",
  Div: "div",
  Note: "p",
};
const AS_IN_HTML = /^(?:P|H[1-6]|LI)$/;

const lengthOf = (pieces: Piece[]): number => pieces.reduce((sum, { text }) => sum + text.length, 0);

const rowsIn = (tags: Tag[]): Tag[] => tags.flatMap((tag) => (tag.role === "TR" ? [tag] : rowsIn(tag.children ?? [])));

/** The structure that Word, LibreOffice and browsers write into a PDF. Nothing if it does not cover the text. */
export function htmlByTags(pages: { pieces: Piece[]; tags: Tag | null }[]): string | undefined {
  let [html, tagged] = ["", 0];
  for (const { pieces, tags } of pages) {
    const marked = new Map<string | undefined, Piece[]>();
    for (const piece of pieces) marked.get(piece.mark)?.push(piece) ?? marked.set(piece.mark, [piece]);
    let last: Piece | undefined;
    const textOf = (piece: Piece): string => {
      const joins =
        !last ||
        (isSameLine(last, piece) ? piece.x - last.x - last.width < piece.size / 5 : /\p{L}[-\u00ad]$/u.test(last.text));
      last = piece;
      tagged += piece.text.length;
      return (joins ? "" : " ") + piece.text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    };
    const piecesOf = ({ id, children = [] }: Tag): Piece[] =>
      id ? (marked.get(id) ?? []) : children.flatMap(piecesOf);
    const cellOf = (tag: Tag): Piece[] => {
      const inside = piecesOf(tag).filter(({ text }) => text.trim());
      const x = inside.reduce((least, piece) => Math.min(least, piece.x), Infinity);
      const width = inside.reduce((most, piece) => Math.max(most, piece.x + piece.width - x), 0);
      return inside[0] ? [{ ...inside[0], x, width, text: (tag.children ?? []).map(htmlOf).join("") }] : [];
    };
    const htmlOf = ({ role = "", id, children = [] }: Tag): string => {
      // An empty cell has no tag, so cells are put in their columns by where they are.
      if (role === "Table") {
        const rows = rowsOf(rowsIn(children).map((row) => (row.children ?? []).flatMap(cellOf)));
        const captions = children
          .filter((child) => child.role === "Caption")
          .map(htmlOf)
          .join("");
        return `${captions}<Table>${rows.map((row) => `<tr><td>${row.join("<td>")}`).join("")}</Table>`;
      }
      if (id) return (marked.get(id) ?? []).map(textOf).join("");
      const inner = children.map(htmlOf).join("");
      if (role === "Lbl") return /[\p{L}\p{N}]/u.test(inner) ? `${inner} ` : "";
      if (role === "L") {
        const start = /^<LI>\s*(\d+)[.)]/.exec(inner)?.[1];
        return start ? `<ol start=${start}>${inner.replace(/<LI>\s*\d+[.)]/g, "<LI>")}</ol>` : `<ul>${inner}</ul>`;
      }
      const name = AS_IN_HTML.test(role) ? role : Object.hasOwn(ELEMENTS, role) && ELEMENTS[role];
      return name ? `<${name}>${inner}</${name}>` : inner;
    };
    html += tags ? htmlOf(tags) : "";
  }
  if (tagged < LEAST_TAGGED * lengthOf(pages.flatMap(({ pieces }) => pieces))) return undefined;
  // The tags come a page at a time, so what runs over a page's end is joined again.
  return html.replaceAll("</Table><Table>", "").replace(/(?<![.!?:])<\/P><P>(?=\s*\p{Ll})/gu, " ");
}
