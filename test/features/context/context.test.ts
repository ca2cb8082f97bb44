import { describe, expect, onTestFinished, test } from "vitest";
import { openCairn } from "../../../src/surfaces/library/index.ts";
import { databases } from "../../support/databases.ts";
import { localModelEnv, modelTest } from "../../support/models.ts";
import { scratchFolder } from "../../support/scratch.ts";

const turns = (...texts: string[]) => texts.map((text) => ({ speaker: "user", text }));
const many = (length: number, text: (n: number) => string) => Array.from({ length }, (_, n) => text(n));
const section = (text: string, heading: string) => text.split("\n# ").find((one) => one.startsWith(heading)) ?? "";

describe.each(databases)("context on $name", { timeout: 90_000 }, ({ createDatabase }) => {
  async function userWho(chats: string[][], options: object = { embeddings: "none", env: {} }) {
    const cairn = await openCairn({ home: scratchFolder(), db: await createDatabase(), ...options });
    onTestFinished(() => cairn.close());
    const user = cairn.forUser("42");
    for (const [n, texts] of [...chats, ["Thanks.", "Bye."]].entries())
      await user.ingest({ source: `chat ${n}`, messages: turns(...texts) });
    return user;
  }

  test("holds what recall ranks first, however faint the match", async () => {
    const user = await userWho([["The boiler is a Vaillant."], many(150, (n) => `Translate paragraph ${n}.`)]);
    const prompt = "Which engineer could service an elderly boiler cheaply before winter arrives?";
    expect((await user.recall({ query: prompt })).results[0].text).toContain("Vaillant");
    expect(section((await user.context({ prompt })).text, "Bearing")).toContain("Vaillant");
    expect((await user.context({ prompt: "Yes, thanks" })).text).not.toContain("Vaillant");
  });

  modelTest("finds by meaning a turn stored a moment ago, and the later one that changes it", async () => {
    const chats = [["I never touch alcohol."], ["I've taken to a glass of wine with dinner."]];
    const user = await userWho([...chats, many(30, (n) => `Translate paragraph ${n}.`)], { env: localModelEnv });
    const { text } = await user.context({ prompt: "Do I drink alcohol?" });
    expect(section(text, "Bearing")).toMatch(/wine.*never touch/s);
  });

  test("prefers lasting statements to requests and to repeats", async () => {
    const lasting = ["I'm allergic to latex.", "I'm allergic to wasps.", "I'm diabetic, so I need a recipe."];
    const user = await userWho([
      [...lasting, "My son is called Teo.", "I want you to always use metric units."],
      many(120, (n) => `I need a friendly reminder letter for invoice ${n}.`),
      many(20, (n) => `I see. I need a tidier spreadsheet layout for quarter ${n}.`),
      many(120, (n) => `Ich habe gerade den Bericht Nummer ${n} angehängt.`),
    ]);
    const own = section((await user.context({ tokens: 500 })).text, "What the user");
    for (const said of [...lasting, "Teo", "metric"]) expect(own).toContain(said);
    expect(own.match(/invoice \d+/g)).toEqual(["invoice 119"]);
    expect((await user.context()).text.match(/quarter \d+/g)).toEqual(["quarter 19"]);
  });

  test("shows when each turn was said or stored, and lists the newest first", async () => {
    const user = await userWho([["My bike is red."], ["My bike is green, after a respray."]]);
    await user.ingest({ source: "old", messages: [{ speaker: "user", text: "My bike is blue.", date: "2019-05-04" }] });
    for (const prompt of [undefined, "Is my bike red?"]) {
      const { text } = await user.context({ prompt });
      expect(text).toMatch(/green.*red\..*; 2019-05-04\] user: My bike is blue/s);
      const undated = text.split("\n").filter((line) => line.startsWith("[p") && !line.includes("blue"));
      expect(undated).toHaveLength(4);
      for (const line of undated) expect(line).toMatch(/; stored \d{4}-\d\d-\d\d \d\d:\d\d\] /);
    }
  });
});
