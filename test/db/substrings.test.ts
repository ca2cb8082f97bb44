import { expect, onTestFinished, test } from "vitest";
import { Connection } from "../../src/db/sqlite/connection.ts";
import { SUBSTRINGS_DDL, sqliteSubstrings } from "../../src/db/sqlite/substrings.ts";
import { range } from "../support/graph.ts";

/** Enough for the grams to take several reads. */
const TEXTS = [
  ...["green tea", "aaaaaaaaaa", "東京タワー 🍵", "c++, 100%\n_x", "a"],
  ...range(3000).map((n) => `note ${(n * 2654435761).toString(36)}`),
].map((text, at) => ({ id: at + 1, text }));

test("one pass over SQLite's index tells whether it holds just a project's texts", async () => {
  const connection = new Connection(":memory:");
  onTestFinished(() => connection.close());
  connection.script(SUBSTRINGS_DDL);
  const index = sqliteSubstrings(connection);
  async function* pages(texts: typeof TEXTS) {
    yield texts.slice(0, 100);
    yield texts.slice(100);
  }
  const holds = (texts: typeof TEXTS) => index.holdsJust?.(2, pages(texts));
  const changed = (texts: Record<number, string>) => TEXTS.map(({ id, text }) => ({ id, text: texts[id] ?? text }));
  for (const project of [1, 2, 3]) await index.add(project, TEXTS);

  expect(await holds(TEXTS)).toBe(true);
  expect(await holds(TEXTS.slice(1))).toBe(false);
  expect(await holds(changed({ 1: "green sea" }))).toBe(false);
  expect(await holds(changed({ 1: "a", 5: "green tea" }))).toBe(false);

  await index.remove(2, [1]);
  expect(await holds(TEXTS)).toBe(false);
  expect(await holds(TEXTS.slice(1))).toBe(true);
  await index.add(2, [{ id: 1, text: "black tea" }]);
  expect(await holds(changed({ 1: "black tea" }))).toBe(true);
});

test("SQLite's index finds every stretch of a text, whatever the width of its letters", async () => {
  const connection = new Connection(":memory:");
  onTestFinished(() => connection.close());
  connection.script(SUBSTRINGS_DDL);
  const index = sqliteSubstrings(connection);
  const texts = ["aé東🍵 b-ж\nタワー", "зелёный чай", "é"].map((text, at) => ({ id: at + 1, text }));
  await index.add(1, texts);

  for (const { id, text } of texts) {
    const letters = [...text];
    for (const from of letters.keys())
      for (let until = from + 1; until <= letters.length; until++)
        expect(await index.candidates(1, letters.slice(from, until).join(""))).toContain(id);
  }
  expect(await index.candidates(1, "чай з")).toEqual([]);
});
