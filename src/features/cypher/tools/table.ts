// A result as text.
import { count } from "../../../base/text.ts";
import type { Json } from "../values/json.ts";
import { notation } from "./notation.ts";

const WIDEST_PADDING = 40;

/** Text is shown bare unless it could pass for another value, another cell or another row. */
function cell(value: unknown): string {
  const plain =
    typeof value === "string" &&
    /^(?!(null|true|false)$)[^\s"[{(-]/.test(value) &&
    Number.isNaN(Number(value)) &&
    !/[|\p{C}\p{Zl}\p{Zp}]|\s$/u.test(value);
  return plain ? value : notation(value as Json);
}

export function tableText({ columns, rows }: { columns: string[]; rows: unknown[][] }): string {
  const lines = [columns, ...rows].map((row) => row.map(cell));
  const widths = columns.map((_, index) =>
    lines.reduce((widest, line) => {
      const width = line[index]?.length ?? 0;
      return width > WIDEST_PADDING ? widest : Math.max(widest, width);
    }, 1),
  );
  const pad = (line: string[]): string => line.map((text, index) => text.padEnd(widths[index] ?? 0)).join(" | ");
  const rule = widths.map((width) => "-".repeat(width));
  const padded = lines.toSpliced(1, 0, rule).map((line) => pad(line).trimEnd());
  return [...padded, `(${count(rows.length, "row")})`].join("\n");
}
