import { expect, test } from "vitest";
import { withoutPaths, wordedNotices, wordedProblem } from "../../web/lib/notices.ts";

test.each([
  ['More facts remain. To get them, repeat the call with cursor "x".', []],
  [
    "A text was cut to 9 characters of 12. For all of it, repeat the call with maxTokens 2000.",
    ["A text was cut to 9 characters of 12."],
  ],
  ["Time ran out. Raise CAIRN_CYPHER_TIMEOUT for all.", ["Time ran out."]],
  ["Nothing is due. Give a later --date.", ["Nothing is due."]],
  ["It is empty. `cairn status` lists the projects.", ["It is empty."]],
  ["It is stale. End any that no longer holds, with revise.", ["It is stale."]],
  ["Undo c2 first, or set cascade to take them back together.", []],
  [
    '"Run it. Add --force" is a new student. If that is a misspelling, undo this.',
    ['"Run it. Add --force" is a new student. If that is a misspelling, undo this.'],
  ],
  [
    '"Mia" is new, but looks like "Mira". If they are one, merge them with revise.',
    ['"Mia" is new, but looks like "Mira". If they are one, choose Merge on its page.'],
  ],
])("a page is not told what only an agent or a terminal can do: %s", (notice, shown) => {
  expect(wordedNotices([notice])).toEqual(shown);
});

test("a problem keeps its place, and a field's path becomes a word, except in a quote", () => {
  expect(wordedProblem("Skips line 3: give --date-order")).toBe("Skips line 3: Cairn could not read it.");
  expect(withoutPaths('edits[0].validFrom "a[0].b" is no date')).toBe('the start "a[0].b" is no date');
});
