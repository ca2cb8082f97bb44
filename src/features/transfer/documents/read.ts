import { readFileSync, statSync } from "node:fs";
import { decodeText } from "../../../base/decode.ts";
import { messageOf } from "../../../base/errors.ts";
import { LIMITS } from "../../../base/limits.ts";
import { toStorable } from "../../../base/text.ts";
import { Unreadable } from "../../../base/unreadable.ts";
import { requireSent } from "../disk.ts";
import { convert } from "./convert/thread.ts";
import { type DocumentText, kindOf } from "./kinds.ts";

export type { DocumentText };

const LONGEST_TITLE = 250;

/** What a file says, or why it cannot be read. */
export async function readDocument(path: string): Promise<DocumentText | Unreadable> {
  try {
    const kind = kindOf(path);
    if (!kind) return { text: readTextFile(path) };
    const bytes = bytesOf(path);
    if (bytes.length === 0) return new Unreadable("it is empty");
    const {
      text,
      title = "",
      missing,
    } = await convert(kind === "html" ? { kind, html: decodeText(bytes) } : { kind, bytes });
    if (text.trim() === "")
      return new Unreadable("it has no text to show; pictures are not read, and scripts are not run");
    return {
      text: tidy(text),
      title: tidy(title).replace(/\s+/g, " ").trim().slice(0, LONGEST_TITLE) || undefined,
      missing,
    };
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
    requireSent(path);
    if (statSync(path).size <= LIMITS.file.most) return readFileSync(path);
  } catch (error) {
    throw new Unreadable(messageOf(error));
  }
  throw new Unreadable(`it is over the limit of ${LIMITS.file.label}; split it`);
}
