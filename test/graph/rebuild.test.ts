import { describe, expect, test } from "vitest";
import { defineTable, integer, name } from "../../src/db/table.ts";
import { databases } from "../support/databases.ts";
import { withFeature } from "../support/extended.ts";
import { checksOf } from "../support/fixture.ts";
import { actAs } from "../support/owner.ts";
import { runOn } from "../support/stores.ts";

const initials = defineTable({
  name: "initials",
  holds: "derived",
  columns: { project_id: integer(), id: integer(), letters: name() },
  key: ["project_id", "id"],
});

/** Keeps as many letters of each name as its version says. */
function keeping(version: number, beforeStep = async () => {}) {
  const rowOf = ({ project_id, id, name }) => ({ project_id, id, letters: name.slice(0, version) });
  async function step(audit) {
    await beforeStep();
    const stored = await audit.view.session.sql.selectFrom("initials").selectAll().execute();
    await audit.compare("initials", ["id"], (await audit.view.open("entities").execute()).map(rowOf), stored);
  }
  return {
    tables: [initials],
    followers: [
      ({ session }, { entities }) =>
        session.insert(
          "initials",
          entities.map(({ after }) => rowOf(after)),
        ),
    ],
    derived: [{ name: "initials", version, steps: () => [step] }],
  };
}

const facts = (about: string) => ({ facts: [{ about, text: "Rows" }] });
const lettersIn = async (db: string) =>
  (await runOn(db, "select letters from initials order by id")).map(({ letters }) => letters);

describe.each(databases)("derived data on $name", ({ createDatabase }) => {
  test("is rebuilt before the first call once its version is raised, and the older process stops writing", async () => {
    const db = await createDatabase();
    const older = await withFeature(db, keeping(1));
    await older.call("remember", facts("Mira"));
    expect(await lettersIn(db)).toEqual(["M"]);

    await (await withFeature(db, keeping(2))).call("remember", facts("Oskar"));
    expect(await lettersIn(db)).toEqual(["Mi", "Os"]);
    await expect(older.call("remember", facts("Vera"))).rejects.toMatchObject({ code: "store_upgraded" });

    let steps = 0;
    await (
      await withFeature(
        db,
        keeping(2, async () => void steps++),
      )
    ).call("status");
    expect(steps).toBe(0);
  });

  test("is finished by the next start if a rebuild was cut short", async () => {
    const db = await createDatabase();
    await (await withFeature(db, keeping(1))).call("remember", facts("Mira"));
    await (
      await withFeature(
        db,
        keeping(2, () => Promise.reject(new Error("cut short"))),
      )
    ).call("status");
    expect(await lettersIn(db)).toEqual(["M"]);
    await (await withFeature(db, keeping(2))).call("status");
    expect(await lettersIn(db)).toEqual(["Mi"]);
  });

  test("of an older form is no problem to doctor, and is searchable at the next start", async () => {
    const db = await createDatabase();
    await (await actAs("owner", db)).call("remember", facts("Mira"));
    await runOn(db, "delete from postings");
    await runOn(db, "update projects set derived = '{}'");
    expect((await checksOf(db))["index: words"].status).toBe("note");
    expect((await (await actAs("reader", db)).call("recall", { query: "rows" })).results).toMatchObject([
      { about: "Mira" },
    ]);
    expect((await checksOf(db))["index: words"].status).toBe("ok");
  });
});
