import { type ParseError, parse, stripComments } from "jsonc-parser";
import type { Client } from "./clients.ts";
import type { Draft } from "./files/draft.ts";

export type JsonExtension = "a comment" | "a trailing comma" | "a byte order mark";

function hasTrailingComma(text: string): boolean {
  const errors: ParseError[] = [];
  parse(text, errors, { allowEmptyContent: true });
  return errors.length > 0;
}

const FOUND: Record<JsonExtension, (content: string) => boolean> = {
  "a comment": (content) => stripComments(content) !== content,
  "a trailing comma": (content) => hasTrailingComma(content.trimStart()),
  "a byte order mark": (content) => content.startsWith("\uFEFF"),
};

/** Setup reads and keeps more than some clients accept, and then they start no server at all. */
export function refusalOf({ refuses = [], title }: Client, { file, content }: Draft): string | undefined {
  const found = refuses.filter((leniency) => FOUND[leniency](content));
  return found.length > 0 ? `${file} has ${found.join(" and ")}, which ${title} does not accept.` : undefined;
}

export const REFUSAL_FIX = "Until you take that out, it starts none of the servers in that file.";
