import { describe, expect, test } from "vitest";
import { parseQuery } from "../../../src/features/recall/ranking/query.ts";
import { languageOf } from "../../../src/features/recall/words/detect.ts";
import { formsOf } from "../../../src/features/recall/words/forms.ts";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";
import { cairn, cairnJson } from "../../support/process.ts";

async function knowing(db: string, texts: string[]) {
  const owner = await actAs("owner", db);
  await owner.call("remember", { facts: texts.map((text, n) => ({ about: `P${n}`, text })) });
  return async (query: string) => (await owner.call("recall", { query })).results.map(({ text }) => text);
}

/** Two facts, and queries that have only another form of a word of the first. */
const INFLECTED = [
  ["Wohnt mit den Kindern in zwei Häusern", "Ist mit dem Rad da", "Kind", "Haus", "wohnen"],
  ["Elle a travaillé avec des chevaux", "Il est dans le jardin", "travailler", "cheval"],
  ["Vivía con los perros y sus canciones", "Le gusta la lluvia", "vive", "perra", "canción"],
  ["Lavora con gli altri gatti", "Abita nella città", "lavorare", "gatto"],
  ["Работает врачом в новой клинике", "Любит чай и кофе", "врач", "новый", "клиника"],
  ["Çocukları için kitaplar aldı", "Her gün çok çay içer", "çocuk", "kitabı"],
  ["يعمل بالمدرسة مع الكتاب", "يحب القهوة في الصباح", "مدرسة", "كتاب"],
  ["Asuu talossa, joka on järvellä", "Hän ei syö lihaa", "talo"],
];

describe.each(databases)("other languages on $name", ({ createDatabase }) => {
  test.each(INFLECTED)("one word finds another form of it in: %s", async (wanted, other, ...queries) => {
    const recall = await knowing(await createDatabase(), [wanted, other]);
    for (const query of queries) expect(await recall(query), query).toEqual([wanted]);
  });

  test("a word is found behind an apostrophe, and where it looks like an English stop word", async () => {
    const texts = ["Travaille à l'hôpital d’Orléans", "Insegna all'università", "İstanbul'da oturuyor", "Boit du thé"];
    const recall = await knowing(await createDatabase(), texts);
    const asked = {
      hôpital: 0,
      Orleans: 0,
      università: 1,
      "dell'università": 1,
      istanbul: 2,
      "İstanbul'a": 2,
      "un thé": 3,
    };
    for (const [query, at] of Object.entries(asked)) expect(await recall(query), query).toEqual([texts[at]]);
  });

  test("a mixed project answers in each language, and stop words match nothing", async () => {
    const texts = [
      "Wears a red hat",
      "Fought in the war",
      "Sells old maps",
      "Die Katzen sind alt",
      "Spielt mit den Kindern",
    ];
    const recall = await knowing(await createDatabase(), texts);
    expect(await recall("red hat")).toEqual([texts[0]]);
    expect(await recall("war stories")).toEqual([texts[1]]);
    expect(await recall("Kind")).toEqual([texts[4]]);
    expect(await recall("Wo sind die Schlüssel mit den Anhängern?")).toEqual([]);
  });

  test("the prompt hook is quiet when only stop words are shared", async () => {
    const db = await createDatabase();
    const texts = [
      "Die Katze ist alt und das ist ein Problem",
      "El perro es muy grande y no le gusta la lluvia",
      "女儿在北京上学，我们可以周末去看她",
    ];
    for (const [n, text] of texts.entries()) await cairnJson(["remember", `P${n}`, text], { db });
    const hook = async (prompt: string) =>
      (await cairn(["hook", "prompt", "--client", "claude-code"], { db, stdin: JSON.stringify({ prompt }) })).stdout;
    for (const prompt of [
      "Warum ist der Test rot und wie kann ich das beheben?",
      "Arregla el error de la consulta que no funciona",
      "我们可以重构这个函数吗",
    ])
      expect(await hook(prompt), prompt).toBe("");
    expect(await hook("Wie alt sind die Katzen?")).toContain(texts[0]);
    expect(await hook("女儿在哪里上学")).toContain(texts[2]);
  });
});

test.each([
  "Runs on Redshift, two ra3 nodes",
  "Likes the café",
  "Works with 王伟",
  "Uses tar, vi and os.path",
  "Met Ana de la Cruz",
  "Don't say O'Brien's name",
])("English is not taken for another language: %s", (text) => expect(languageOf(text)).toBeUndefined());

test("English contractions and names yield no further terms", () => {
  expect(formsOf("Don't tell O'Brien's ma'am that we've gone at five o'clock")).toEqual([]);
});

test("Chinese and Japanese queries lose their stop words", () => {
  const words = (query: string) => parseQuery(query).map(({ word }) => word);
  expect(words("我的女儿在哪里上学？")).toEqual(["女儿", "上学"]);
  expect(words("猫の名前はどこですか")).toEqual(["猫", "名前"]);
});
