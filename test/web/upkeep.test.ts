import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { connect } from "../support/connect.ts";
import { databases } from "../support/databases.ts";
import { actAs } from "../support/owner.ts";

const openConsole = useConsole();

// PostgreSQL, where there is one.
describe.each(databases.slice(-1))("upkeep in the console on $name", { timeout: 120_000 }, ({ createDatabase }) => {
  browserTest("a finding is swapped, dismissed and taken back, and pins are shown before any fix", async () => {
    const db = await createDatabase();
    const { page, see, press, visit, toast, dialog, findings, problems } = await openConsole(db);
    const [agent, owner] = [await connect({ db }), await actAs("owner", db)];
    const tell = async (about: string, text: string, validFrom?: string) =>
      (await agent.call("remember", { facts: [{ about, text, validFrom }] })).facts[0].id;
    await tell("Kuberntes", "Runs the shop");
    const pinned = [
      await tell("Kubernetes", "Is upgraded each spring"),
      await tell("Ines", "Is on call today", "2020"),
    ];
    await owner.call("pin", { ids: pinned });
    await owner.call("keep", { ids: [await tell("Oskar", "Is away this week", "2020")] });
    const moving = await tell("Mira", "Is moving house at the moment", "2020");
    const row = (text: string) => page.locator(".finding", { hasText: text });
    const duplicate = page.locator(".finding", { hasText: /keyboard apart|Likely duplicates/ });
    const left = async () => (await owner.call("tidy", { kinds: ["duplicate", "stale"] })).findings.length;

    await visit("upkeep");
    await see('Merge "Kuberntes" into "Kubernetes"');
    await see("This fix changes 1 pinned fact", row("Is on call today"));
    expect(await duplicate.innerText()).not.toContain("This fix changes");
    await press("Swap", duplicate);
    await see("This fix changes 1 pinned fact", duplicate);
    await see("Is upgraded each spring", duplicate);
    expect(await findings()).toEqual([]);
    await press('Merge "Kubernetes" into "Kuberntes"');
    await see("Done: Merge", toast);
    expect((await agent.call("open", { names: ["Kubernetes"] })).entities[0].name).toBe("Kuberntes");
    await page.keyboard.press("u");
    await see('Merge "Kubernetes" into "Kuberntes"');

    await press("Dismiss", duplicate);
    await see("Dismissed as a false alarm", toast);
    await page.reload();
    await see("Is away this week");
    expect([await duplicate.count(), await left()]).toEqual([0, 3]);
    await press("Dismissed");
    await press("Take back", duplicate);
    await see("Nothing is dismissed");
    await press("Findings");
    await duplicate.waitFor();

    await press("Fix several…");
    await see("This fix changes 1 pinned fact", dialog);
    expect(await dialog.getByLabel("Is on call today").isChecked()).toBe(false);
    await press("Fix 2 findings", dialog);
    await see("Fixed 2 findings", toast);
    expect(await left()).toBe(2);
    await page.keyboard.press("u");
    await see("Is away this week");
    expect(await left()).toBe(4);
    expect(problems()).toEqual([]);

    // The second fix fails. The first is still told of, and undoing it twice is no error.
    let fixes = 0;
    await page.route("**/v1/revise", (route) => (++fixes === 2 ? route.abort() : route.continue()));
    await press("Fix several…");
    await press("Fix 2 findings", dialog);
    await see(/Fixed 1 finding.*after a failure. Cairn does not answer/, toast);
    await owner.call("undo", { changes: [(await owner.call("history", { limit: 1 })).changes[0].id] });
    await press("Undo", toast);
    await see("Undone: Fixed 1 finding", toast);

    await page.route("**/v1/tidy", async (route) => {
      if (route.request().postDataJSON().id)
        await agent.call("revise", { edits: [{ action: "correct", id: moving, text: "Is ill at the moment" }] });
      await route.continue();
    });
    await press("End it today", row("Is moving house"));
    await see("no longer as it was shown", toast);
    await see("Is ill at the moment");

    const stale = page.getByRole("region", { name: "Stale facts" });
    await page.mouse.move(0, 0);
    await stale.getByRole("button", { name: "End it today" }).first().dblclick();
    await see(/Done: End it today \(“\w+: Is /, toast);
    expect([fixes, await left()]).toEqual([3, 3]);

    await press("End on…", row("Is on call today"));
    await dialog.getByLabel("End", { exact: true }).fill("Feb 3, 2020");
    await press("Save", dialog);
    await see("Saved the dates of “Ines: Is on call today”", toast);
    expect((await owner.call("fact", { id: pinned[1] })).validUntil).toBe("2020-02-03");

    await visit("history");
    await see("Erasures leave no record");
    await see("Ended “Ines: Is on call today”");
    await see("Undid: Merged “Kubernetes” into “Kuberntes”");
    await see("Pinned 2 facts");
    await page.getByLabel("Writer").selectOption("owner via console");
    await page.getByText("Pinned 2 facts").waitFor({ state: "detached" });
    await page.getByLabel("Writer").selectOption("");
    await press("Undo since a time…");
    await dialog.getByLabel("Since").fill("2020-01-01T00:00");
    await see("until Feb 3, 2020", dialog);
    expect(await dialog.getByRole("button", { name: /^(Erase|This change)/ }).count()).toBe(0);
  });
});
