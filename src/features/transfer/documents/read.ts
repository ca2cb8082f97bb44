import { readFileSync, statSync } from "node:fs";
import { decodeText } from "../../../base/decode.ts";
import { messageOf } from "../../../base/errors.ts";
import { LIMITS } from "../../../base/limits.ts";
import { toStorable } from "../../../base/text.ts";
import { Unreadable } from "../../../base/unreadable.ts";

export interface DocumentText {
  /** Markdown or plain text, with LF line ends. */
  text: string;
  /** The one in a PDF's, Word file's or web page's properties. Front matter is left in the text. */
  title?: string;
}

/** What a file says, or why it cannot be read. */
export async function readDocument(path: string): Promise<DocumentText | Unreadable> {
  try {
    return { text: readTextFile(path) };
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}

/** A text file as it is written, with LF line ends. */
export const readTextFile = (path: string): string => tidy(decodeText(bytesOf(path)));

const tidy = (text: string): string => toStorable(text.replace(/\r\n?/g, "\n"));

function bytesOf(path: string): Buffer {
  try {
    if (statSync(path).size <= LIMITS.file.most) return readFileSync(path);
  } catch (error) {
    throw new Unreadable(messageOf(error));
  }
  throw new Unreadable(`it is over the limit of ${LIMITS.file.label}; split it`);
}
