// What a Markdown parser says of a text's lines. It is loaded on first use, to keep the parser out of every start.
import MarkdownIt, { type Token } from "markdown-it";

/** A block, from its first line to the one after its last, counted from 0. */
export interface Block {
  kind: "heading" | "rule" | "paragraph" | "list" | "item" | "table" | "code";
  from: number;
  to: number;
  /** 0 unless it is inside a list. */
  depth: number;
  /** A heading's level and words. */
  level?: number;
  title?: string;
  /** The backticks or tildes of fenced code. */
  fence?: string;
}

const KINDS: Record<string, Block["kind"] | undefined> = {
  heading_open: "heading",
  hr: "rule",
  paragraph_open: "paragraph",
  bullet_list_open: "list",
  ordered_list_open: "list",
  list_item_open: "item",
  table_open: "table",
  fence: "code",
  code_block: "code",
};

// Quotations and link definitions are read as paragraphs: the rule for the first takes quadratic time on some texts, and
// that for the second gives no block.
const parser = new MarkdownIt().disable(["blockquote", "reference"]);

/** Gives each block as it is found. A list or an item comes before its contents, so its `to` is not known. */
export function readBlocks(text: string, take: (block: Block) => void): void {
  let open: Token | undefined;
  const finish = (next?: Token): void => {
    const kind = KINDS[open?.type ?? ""];
    if (!open?.map || !kind) return;
    const block: Block = { kind, from: open.map[0], to: open.map[1], depth: open.level };
    if (kind === "heading") Object.assign(block, { level: Number(open.tag[1]), title: next?.content });
    if (open.type === "fence") block.fence = open.markup;
    take(block);
  };
  // The parser fills a token in after pushing it. None is kept, as those of a long table would not fit in memory.
  let first: Token | undefined;
  const tokens: Token[] = [];
  tokens.push = (token: Token): number => {
    if (KINDS[token.type]) {
      finish(first);
      [open, first] = [token, undefined];
    } else first ??= token;
    return 0;
  };
  parser.block.parse(text, parser, {}, tokens);
  finish(first);
}

/** A heading's words, without the marks of emphasis, code and links. */
export function plainWords(markdown: string): string {
  if (!/[*_`[\\&~<]/.test(markdown)) return markdown;
  const parts = parser.parseInline(markdown, {})[0]?.children ?? [];
  return parts.map(({ content }) => content).join("");
}
