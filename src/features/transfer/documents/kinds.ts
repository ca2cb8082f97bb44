export const isMarkdown = (path: string): boolean => /\.(md|markdown)$/i.test(path);
export const isText = (path: string): boolean => isMarkdown(path) || /\.(txt|text)$/i.test(path);

const ENDINGS = { pdf: /\.pdf$/i, word: /\.doc[xm]?$/i, html: /\.(html?|xhtml)$/i };

/** A kind of file that is converted to Markdown. */
export type Kind = keyof typeof ENDINGS;

export const kindOf = (path: string): Kind | undefined =>
  (Object.keys(ENDINGS) as Kind[]).find((kind) => ENDINGS[kind].test(path));

/** Whether `readDocument` is meant for a file of this name. */
export const isDocument = (path: string): boolean => isText(path) || kindOf(path) !== undefined;

export interface DocumentText {
  /** Markdown or plain text, with LF line ends. */
  text: string;
  /** The one in a PDF's, Word file's or web page's properties. Front matter is left in the text. */
  title?: string;
  /** What part of the file is not in the text, and why. */
  missing?: string;
}
