import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { unreadable } from "../../../base/errors.ts";
import { utf8 } from "../../../base/utf8.ts";

/** `NAME="…"` as the original writes it, over any number of lines, or else one line. */
const ENTRY = /(?![^\S\n]*#)([^=\n]*)=[^\S\n]*"((?:[^"\\]|\\[\s\S])*)"[^\S\n]*(?:\n|$)|([^\n]*)(?:\n|$)/g;

/** The variables in an env file of `mcp-kg-skills`. Unlike a dotenv file, it has no inline comments or `\n`. */
export function parseEnvFile(content: string): Map<string, string> {
  // A lone CR may belong to a value, so only a file that was saved with CRLF throughout loses them.
  const text = /(?<!\r)\n/.test(content) ? content : content.replace(/\r\n?/g, "\n");
  const variables = new Map<string, string>();
  for (const [, name, escaped, line = ""] of text.matchAll(ENTRY)) {
    const at = line.indexOf("=");
    if (name !== undefined && escaped !== undefined) variables.set(name.trim(), escaped.replace(/\\(["\\])/g, "$1"));
    else if (at >= 0 && !line.trimStart().startsWith("#")) {
      const value = line.slice(at + 1).trim();
      variables.set(line.slice(0, at).trim(), value.replace(/^(["'])(.*)\1$/s, "$2"));
    }
  }
  return variables;
}

/** Nothing if the node has no file. An id is any text, so it may not lead out of the folder. */
export function readEnvFile(folder: string, id: string): Map<string, string> | undefined {
  const path = join(folder, `${id}.env`);
  if (basename(path) !== `${id}.env` || !existsSync(path)) return undefined;
  try {
    return parseEnvFile(utf8.decode(readFileSync(path)));
  } catch (cause) {
    throw unreadable(path, cause, "Check that this user may read it, and that it is saved as UTF-8.");
  }
}
