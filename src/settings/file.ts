import { existsSync, readFileSync } from "node:fs";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { badSetting, messageOf } from "../base/errors.ts";
import { nearest, quoted } from "../base/text.ts";
import { utf8 } from "../base/utf8.ts";

/** The text of a settings file, Cairn's or a replaced server's. */
export function readSettingsText(path: string): string {
  try {
    const text = utf8.decode(readFileSync(path));
    if (text.includes("\0")) throw new Error("it is not UTF-8");
    return text;
  } catch (error) {
    throw badSetting(`Cannot read ${path}: ${messageOf(error)}.`, "Save it as UTF-8, readable by this user.");
  }
}

/** JSON as people write it: comments and trailing commas are fine. */
export function readSettingsFile(path: string, keys: readonly string[]): Record<string, unknown> {
  if (!existsSync(path)) return {};
  const text = readSettingsText(path);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
    throw badSetting(
      `${path} is not valid JSON: ${printParseErrorCode(errors[0].error)} on line ${line}.`,
      "Correct that line. Text needs straight double quotes, and a backslash is written twice.",
    );
  }
  const record = z.record(z.string(), z.unknown()).safeParse(value);
  if (!record.success) throw badSetting(`${path} does not hold a JSON object.`, 'Write it like {"project": "work"}.');
  const unknown = Object.keys(record.data).find((key) => !keys.includes(key));
  if (unknown === undefined) return record.data;
  const guess = nearest(unknown.toLowerCase(), keys);
  throw badSetting(
    `${path} has an unknown setting ${quoted(unknown)}.`,
    `${guess ? `Did you mean "${guess}"? ` : ""}There are: ${keys.join(", ")}.`,
  );
}
