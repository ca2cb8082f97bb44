import { tableOf } from "./markdown.ts";

/** Some text on a page. `y` is its baseline, from the top. */
export interface Piece {
  text: string;
  x: number;
  y: number;
  width: number;
  size: number;
  /** The id of the tag that it belongs to. */
  mark?: string;
}

/** A line, with its parts between gaps as wide as those of a table. */
interface Line extends Piece {
  cells: Piece[];
}

const ITEM = /^(?:[•◦▪‣●○■\uf0a7\uf0b7]\s*|[-–*]\s+|(\d{1,3})[.)]\s+)/;

export const isSameLine = (a: Piece, b: Piece): boolean => Math.abs(a.y - b.y) < Math.max(a.size, b.size) * 0.6;
const endOf = ({ x, width }: Piece): number => x + width;

/** For a PDF without tags: paragraphs, headings, lists and tables, by where the text is and how large. */
export function markdownByLayout(pages: Piece[][]): string {
  const lines = withoutMargins(pages.map(linesOf));
  const body = commonest(lines.map(({ size, text }) => [size, text.length]));
  const steps = lines.slice(1).map((line, at) => Math.round(line.y - (lines[at] as Line).y));
  const usualStep = commonest(steps.flatMap((step, at) => (step > 0 ? [[step, lines[at]?.text.length ?? 0]] : [])));
  const usualWidth = commonest(lines.map(({ width, text }) => [Math.round(width / 20) * 20, text.length]));
  const headings = [...new Set(lines.map(({ size }) => size))]
    .filter((size) => size > body * 1.12)
    .sort((a, b) => b - a);

  function continues(block: Line[], line: Line): boolean {
    const [first, last] = [block[0], block.at(-1)] as [Line, Line];
    const step = line.y - last.y;
    if (first.cells.length > 1 && line.cells.length > 1) return step < line.size * 3;
    if (first.cells.length > 1 || line.cells.length > 1 || line.size !== last.size || ITEM.test(line.text))
      return false;
    // A new page or column.
    if (step < 0) return !/[.!?:]["”’)]?$/.test(last.text);
    const isIndented = block.length > 1 && line.x > last.x + line.size * 0.8;
    const endedEarly =
      line.size <= body && last.width < Math.max(line.width, /^\p{Ll}/u.test(line.text) ? 0 : usualWidth) * 0.6;
    return (
      step <= Math.min(Math.max((usualStep * line.size) / body, line.size * 1.2) * 1.2, line.size * 2.5) &&
      !isIndented &&
      !endedEarly
    );
  }

  function markdownOf(block: Line[]): string {
    const first = block[0] as Line;
    if (first.cells.length > 1 && block.length > 1) return tableOf(rowsOf(block.map(({ cells }) => cells)));
    const text = block
      .map((line) => line.text)
      .join("\n")
      .replace(/(\p{L}-)\n|\u00ad\n/gu, "$1")
      .replaceAll("\n", " ");
    const level = headings.indexOf(first.size) + 1;
    if (level > 0 && block.length <= 3) return `${"#".repeat(Math.min(level, 6))} ${text}`;
    return text.replace(ITEM, (_, number) => (number ? `${number}. ` : "- ")).replace(/^(?=#|```|~~~)/, "\\");
  }

  const blocks: Line[][] = [];
  for (const line of lines) {
    const block = blocks.at(-1);
    if (block && continues(block, line)) block.push(line);
    else blocks.push([line]);
  }
  return mendWords(blocks.map(markdownOf).join("\n\n"), lines).replace(/^((?:-|\d+\.) .*)\n(?=\n(?:-|\d+\.) )/gm, "$1");
}

/** In the order in which they are drawn, which is the order of reading far more often than their places are. */
function linesOf(pieces: Piece[]): Line[] {
  const lines: Line[] = [];
  let spaced = false;
  for (const piece of pieces) {
    const [line, cell] = [lines.at(-1), lines.at(-1)?.cells.at(-1)];
    if (piece.text.trim() === "") {
      spaced = true;
      continue;
    }
    if (line && cell && isSameLine(line, piece)) {
      const gap = piece.x - endOf(cell);
      const text = (spaced || gap > piece.size / 5 ? " " : "") + piece.text;
      const isMarker =
        line.cells.length === 1 && (`${cell.text} `.replace(ITEM, "") === "" || /^\d+(\.\d+)+$/.test(cell.text));
      if (gap > piece.size * 1.15 && !isMarker) line.cells.push({ ...piece });
      else Object.assign(cell, { text: cell.text + text, width: endOf(piece) - cell.x });
      if (piece.text.length > line.text.length) line.size = Math.round(piece.size * 2) / 2;
      Object.assign(line, { text: line.text + text, width: endOf(piece) - line.x });
    } else lines.push({ ...piece, size: Math.round(piece.size * 2) / 2, cells: [{ ...piece }] });
    spaced = false;
  }
  return lines;
}

/** Drops page numbers, and keeps only the first of a line that heads or ends most pages. */
function withoutMargins(pages: Line[][]): Line[] {
  const edges = pages.flatMap((lines, page) => {
    const sorted = lines.toSorted((a, b) => a.y - b.y);
    return [...new Set([sorted[0], sorted.at(-1)])].flatMap((line) => {
      // A number counts as the page's if it keeps step with the pages.
      const text = line?.text.replace(/\d+(?=(?: ?(?:\/|of) ?\d+)?\W*$)/, (number) => `#${Number(number) - page}`);
      return line ? [{ line, key: `${Math.round(line.y)} ${text}` }] : [];
    });
  });
  const alike = new Map<string, Line[]>();
  for (const { key, line } of edges) alike.get(key)?.push(line) ?? alike.set(key, [line]);
  const running = [...alike.values()].filter(({ length }) => length > Math.max(1, pages.length / 2));
  const dropped = new Set(running.flatMap((lines) => lines.slice(/\p{L}/u.test(lines[0]?.text ?? "") ? 1 : 0)));
  return pages.flat().filter((line) => !dropped.has(line));
}

/** Puts each cell under the nearest column of the fullest row, so that an empty cell shifts nothing. */
export function rowsOf(rows: Piece[][]): string[][] {
  const columns = rows.reduce((fullest, cells) => (cells.length > fullest.length ? cells : fullest), []);
  return rows.map((cells) => {
    if (cells.length === columns.length) return cells.map(({ text }) => text);
    const row = columns.map(() => "");
    for (const cell of cells) {
      const apart = columns.map((column) => Math.max(column.x - endOf(cell), cell.x - endOf(column)));
      const at = apart.indexOf(Math.min(...apart));
      row[at] = `${row[at]} ${cell.text}`.trim();
    }
    return row;
  });
}

/** A hyphen at a line's end goes, unless the document also writes both halves as words of their own. */
function mendWords(markdown: string, lines: Line[]): string {
  const all = lines.map(({ text }) => text).join("\n");
  const BROKEN = /(\p{L}+)-\n(\p{Ll}+)/gu;
  const words = new Set(
    all
      .replace(BROKEN, "")
      .toLowerCase()
      .match(/\p{L}+/gu),
  );
  const isWord = (text = ""): boolean => words.has(text.toLowerCase());
  const broken = [...all.matchAll(BROKEN)].filter(([, a, b]) => isWord(`${a}${b}`) || !(isWord(a) && isWord(b)));
  const mended = new Map(broken.map(([, a, b]) => [`${a}-${b}`, `${a}${b}`]));
  return markdown.replace(/\p{L}+-\p{Ll}+/gu, (word) => mended.get(word) ?? word);
}

function commonest(weighted: [value: number, weight: number][]): number {
  const totals = new Map<number, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}
