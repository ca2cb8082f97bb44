// Reads show a stored key or password as [redacted], so its owner can point at it but cannot type it.
import { distinct } from "../../../base/lists.ts";
import { type Hidden, hiddenIn, REDACTED } from "../../../base/secrets.ts";
import { pagesOf } from "../../../db/pages.ts";
import { isVersioned } from "../../../graph/table.ts";
import type { View } from "../../../graph/view.ts";
import { levelText } from "../../../knowledge/sources/quotes.ts";
import type { Asked } from "./chosen.ts";
import { wordedColumns } from "./columns.ts";

/**
 * The secrets that the records of `ids` hold, and those that a [redacted] in `words` stands for.
 * `words` comes back without the texts that stood for one.
 */
export async function uncover(
  view: View,
  { ids = [], words = [] }: Asked,
): Promise<{ words: string[]; secrets: string[] }> {
  const kinds = ["fact", "passage", "entity"] as const;
  const named = new Set(ids.flatMap((id) => kinds.map((kind) => view.parseId(kind, id))));
  const isPointing = words.some((text) => text.includes(REDACTED));
  const [all, held]: [Hidden[], Hidden[]] = [[], []];
  for (const table of view.session.schema.tables) {
    const columns = wordedColumns(table);
    if (table.holds === "derived" || table.key[0] !== "project_id" || columns.length === 0) continue;
    if (!isPointing && (named.size === 0 || !isVersioned(table))) continue;
    for await (const rows of pagesOf(view.session, table, view.project.id)) {
      for (const row of rows) {
        const isNamed = isVersioned(table) && named.has(row.id as number);
        if (!isNamed && !isPointing) continue;
        for (const [column, { json }] of columns) {
          const text = row[column] as string | null;
          if (text) (isNamed ? held : all).push(...hiddenIn(json ? JSON.parse(text) : text));
        }
      }
    }
  }
  const valuesOf = (found: Hidden[]): string[] => distinct(found.map(({ value }) => value)).filter(isSecret);
  const meant = words.map((text) => valuesOf(meantBy(text, [...held, ...all])));
  return {
    words: words.filter((_, at) => meant[at]?.length === 0),
    secrets: distinct([...valuesOf(held), ...meant.flat()]),
  };
}

/** What was redacted before it was stored hides nothing. */
const isSecret = (value: string): boolean => value !== REDACTED;

/** A shown text may have been cut short, or put after a name. The places that share the most with it are meant. */
function meantBy(shown: string, stored: Hidden[]): Hidden[] {
  const parts = shown.split(REDACTED);
  return parts.slice(1).flatMap((_, at) => {
    const before = levelText(
      parts
        .slice(0, at + 1)
        .join(REDACTED)
        .split("…")
        .at(-1) ?? "",
    ).trim();
    const after = levelText(
      parts
        .slice(at + 1)
        .join(REDACTED)
        .split("…")[0] ?? "",
    ).trim();
    const shared = stored.map((one) => {
      const [lead, rest] = [levelText(one.before).trim(), levelText(one.after).trim()];
      const agrees =
        (lead.endsWith(before) || before.endsWith(lead)) && (rest.startsWith(after) || after.startsWith(rest));
      return agrees ? Math.min(lead.length, before.length) + Math.min(rest.length, after.length) : -1;
    });
    const most = shared.reduce((a, b) => Math.max(a, b), 0);
    return stored.filter((_, index) => shared[index] === most);
  });
}
