import { describe, expect } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { range } from "../support/graph.ts";
import { mcpClient } from "../support/serve.ts";

const openConsole = useConsole();

const GIVEN = ["Amara", "Bjorn", "Chiara", "Dmitri", "Elif", "Farid", "Greta", "Hiro", "Ines", "Jonas"];
const FAMILY = "Abara Berg Costa Dahl Eze Fuchs Gallo Haas Ito Jung Kaya Lund Mori Novak Ortiz".split(" ");
const person = (n: number) => `${GIVEN[n % 10]} ${FAMILY[Math.floor(n / 10)]}`;

/** What the canvas has drawn. */
const drawn = (page) =>
  page.locator(".canvas").evaluate(({ _cyreg: { cy } }) => ({
    nodes: cy.nodes().map((node) => ({
      name: node.data("label"),
      label: node.style("label"),
      pixels: node.numericStyle("font-size") * cy.zoom(),
      ...node.position(),
    })),
    links: cy.edges().map((edge) => ({
      relation: edge.data("label"),
      label: edge.style("label"),
      line: edge.style("line-color"),
      stroke: edge.data("stroke"),
    })),
  }));

const mapOn = (page) => (holds: string) => page.getByRole("img", { name: `Map of ${holds}`, exact: true }).waitFor();

describe("the graph in the console", { timeout: 180_000 }, () => {
  browserTest("tells who worked at a company on a date, says what it leaves out, and keeps each step", async () => {
    const { page, server, see, press, visit, findings, problems } = await openConsole(
      await databases.at(-1).createDatabase(),
    );
    const agent = await mcpClient(server.url);
    const tie = (n: number) => {
      if (n < 20) return { relation: "works_at", validFrom: "2015-02-01", validUntil: "2020-06-15" };
      if (n < 32) return { relation: "advises", validFrom: "2018" };
      if (n < 36) return { relation: "invests_in" };
      return { relation: "works_at", validFrom: n < 46 ? "2020-06-15" : "2022-09" };
    };
    const facts = [
      ...range(150).map((n) => ({ about: person(n), type: "person", to: "Acme", toType: "company", ...tie(n) })),
      ...range(12).map((n) => ({ about: person(20), relation: "wrote", to: `Paper ${n}` })),
      ...range(230).map((n) => ({ about: `Crate ${n}`, relation: "stored_in", to: "Depot" })),
    ];
    for (let at = 0; at < facts.length; at += 100) await agent.call("remember", { facts: facts.slice(at, at + 100) });
    const map = mapOn(page);
    const group = (name: string) => page.getByRole("list", { name, exact: true }).getByRole("listitem");

    await visit("graph");
    await see(/Showing \d+ of 394 entities/);
    await press("Show more");
    await see(/Showing (8|9|1\d)\d of 394 entities/);
    await visit("graph?name=Depot");
    await see("Showing 200 of 230 links of Depot.");
    await press("More links");
    await map("231 entities and 230 links");

    await visit("graph?name=Acme");
    await map("131 entities and 130 links");
    const { links } = await drawn(page);
    expect(new Set(links.map(({ label }) => label).filter(Boolean))).toEqual(
      new Set(["works at", "advises", "invests in"]),
    );
    expect(new Set(links.map(({ line }) => line)).size).toBe(3);
    expect(new Set(links.map(({ relation, line }) => relation + line)).size).toBe(3);
    expect(await findings()).toEqual([]);

    await page.getByLabel("As of").fill("0020-05-01");
    await page.keyboard.press("Enter");
    expect(page.url()).not.toContain("asOf");
    await page.getByLabel("As of").fill("2019-05-01");
    await map("37 entities and 36 links");
    expect([await group("… works at Acme").count(), await group("… advises Acme").count()]).toEqual([20, 12]);
    const before = (await drawn(page)).nodes;
    await group("… advises Acme").getByText(person(20)).click();
    await map("49 entities and 48 links");
    const after = (await drawn(page)).nodes;
    expect(after).toMatchObject(
      expect.arrayContaining(before.map(({ name, x, y }) => expect.objectContaining({ name, x, y }))),
    );
    expect(after.filter((a) => after.some((b) => a !== b && Math.hypot(a.x - b.x, a.y - b.y) < 50))).toEqual([]);

    await press("advises");
    await map("13 entities and 12 links");
    await page.reload();
    await map("13 entities and 12 links");
    await see(person(20), page.getByRole("region", { name: "Selected entity" }));
    expect(await page.getByLabel("As of").inputValue()).toBe("2019-05-01");
    for (const holds of ["49 entities and 48 links", "37 entities and 36 links", "131 entities and 130 links"]) {
      await page.goBack();
      await map(holds);
    }
    await press("Any time");
    await map("151 entities and 150 links");
    expect(problems()).toEqual([]);

    const lineOfWork = async () => {
      const { line, stroke } = (await drawn(page)).links.find(({ relation }) => relation === "works at");
      return [line, stroke];
    };
    const atAcme = await lineOfWork();
    const start = page.getByLabel("Start at");
    await start.fill("abara");
    await start.press("Enter");
    await see("No entity is named “abara”. Start at:");
    await page
      .getByRole("link", { name: /Abara$/ })
      .first()
      .click();
    await map("2 entities and 1 link");
    expect(await lineOfWork()).toEqual(atAcme);

    const long = "Kitsune Robotics Europe";
    await agent.call("remember", {
      facts: range(12).map((n) => ({ about: person(n), relation: "works_at", to: long })),
    });
    for (const word of ["kitsu", "Robotics"]) {
      await visit("graph");
      await start.fill(word);
      await start.press("Enter");
      await map("13 entities and 12 links");
      expect(await start.inputValue()).toBe(long);
    }
    const shownName = ({ _cyreg: { cy } }) => cy.renderer().getLabelText(cy.nodes(".chosen")[0]);
    await expect.poll(() => page.locator(".canvas").evaluate(shownName)).toBe(long);
    const total = await page.locator("summary").getByText("12", { exact: true }).boundingBox();
    expect(total.height).toBeLessThan(24);
    await page.setViewportSize({ width: 390, height: 800 });
    expect((await page.getByLabel("As of").boundingBox()).y).toBeLessThan(600);
  });

  browserTest(
    "means the end of the local day by a date, as Query and Search do, and Query draws its counts",
    async () => {
      const { page, agent, see, visit, problems } = await openConsole(createSqliteFile());
      const job = { type: "person", relation: "works_at", toType: "company" };
      const periods = {
        Began: { validFrom: "2024-03-05" },
        Left: { validUntil: "2024-03-05" },
        Tomorrow: { validFrom: "2024-03-06" },
        Leaving: { validUntil: "2024-03-06" },
        Evening: { validFrom: "2024-03-05T20:00:00-08:00" },
      };
      await agent().call("remember", {
        facts: [
          ...Object.entries(periods).map(([about, period]) => ({ about, ...job, to: "Acme", ...period })),
          ...range(100).map((n) => ({ about: person(n), ...job, to: `Northwind ${n % 45}` })),
        ],
      });
      const ask = (q: string, more: object) => visit(`query?${new URLSearchParams({ q, ...more })}`);
      async function staffIn(place): Promise<string[]> {
        await see("Began", place);
        const text = await place.innerText();
        return Object.keys(periods).filter((name) => text.includes(name));
      }
      const browser = await page.context().newCDPSession(page);
      for (const [timezoneId, staff] of [
        ["America/Los_Angeles", ["Began", "Leaving", "Evening"]],
        ["Pacific/Auckland", ["Began", "Leaving"]],
      ] as const) {
        await browser.send("Emulation.setTimezoneOverride", { timezoneId });
        await visit("graph?name=Acme&asOf=2024-03-05");
        expect(await staffIn(page.getByRole("list", { name: "On the map" }))).toEqual(staff);
        await ask("MATCH (p)-->({name: 'Acme'}) RETURN p.name", { asOf: "2024-03-05" });
        expect(await staffIn(page.getByRole("table"))).toEqual(staff);
        await visit("search?q=Acme&kind=fact&asOf=2024-03-05");
        expect(await staffIn(page.locator(".hits"))).toEqual(staff);
      }

      await ask("MATCH (p)-->(c) RETURN c, count(p)", { view: "graph" });
      await mapOn(page)("46 nodes and 0 links");
      const list = page.getByRole("list", { name: "On the map" });
      await see("count(p)", list);
      for (const name of ["Northwind 9 3", "Northwind 10 2"])
        await list.getByRole("button", { name, exact: true }).waitFor();
      const { nodes } = await drawn(page);
      expect(nodes.filter(({ name, label, pixels }) => label !== name || pixels < 10)).toEqual([]);
      expect(problems()).toEqual([]);
    },
  );
});
