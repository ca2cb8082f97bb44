import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { actAs } from "../../support/owner.ts";

describe.each(databases)("the journal on $name", ({ createDatabase }) => {
  test("says what each change did and to what, and nothing of what was erased", async () => {
    const { call } = await actAs("owner", await createDatabase());
    const latest = async () => (await call("journal", {})).changes[0].headline;
    const tell = async (about: string, text: string, more = {}) =>
      (await call("remember", { facts: [{ about, text, ...more }] })).facts[0].id;
    async function says(headline: string, operation: string, input: object) {
      const result = await call(operation, input);
      expect(await latest()).toBe(headline);
      return result;
    }
    const revise = (headline: string, edit: object) => says(headline, "revise", { edits: [edit] });

    const id = await tell("Kim", "Rows");
    expect(await latest()).toBe("Remembered “Kim: Rows”");
    await revise("Corrected “Kim: Sails”; rejected “Kim: Rows”", { action: "correct", id, text: "Sails" });
    await says("Pinned “Kim: Sails”", "pin", { ids: [id] });
    await says("Unpinned “Kim: Sails”", "unpin", { ids: [id] });
    const { change } = await revise("Ended “Kim: Sails”", { action: "end", id });
    await says("Undid: Ended “Kim: Sails”", "undo", { changes: [change] });
    await revise("Renamed “Kim” to “Kim Lee”", { action: "rename", name: "Kim", newName: "Kim Lee" });
    await tell("Kimberly", "Paints");
    await revise("Merged “Kimberly” into “Kim Lee”", { action: "merge", name: "Kimberly", into: "Kim Lee" });
    await says("Rejected “Ann: Rides a yak”", "reject", { ids: [await tell("Ann", "Rides a yak")] });

    await tell("Oskar", "Is away this week", { validFrom: "2020" });
    const [stale] = (await call("tidy", { kinds: ["stale"] })).findings;
    await says("Dismissed the finding “Oskar: stale”", "dismiss", { ids: [stale.id] });

    const facts = Array.from({ length: 45 }, (_, n) => ({ about: `Shelf ${n}`, text: "Holds books" }));
    await says("Remembered 45 facts", "remember", { facts });

    const debt = await tell("Ines", "Owes the zebrawood dealer");
    await says("Forgot “Ines: Owes the zebrawood dealer”", "forget", { ids: [debt] });
    await call("erase", { ids: [debt] });
    expect(JSON.stringify(await call("journal", {}))).not.toContain("zebrawood");
  });
});
