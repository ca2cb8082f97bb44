import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished } from "vitest";
import { browserTest, useConsole } from "../support/browser.ts";
import { createSqliteFile } from "../support/databases.ts";
import { cairn } from "../support/process.ts";

const openConsole = useConsole();

describe("the console", { timeout: 180_000 }, () => {
  browserTest(
    "has no serious axe findings and no sideways scroll, in light on a desktop and dark on a phone",
    async () => {
      const db = createSqliteFile();
      const { server, page, visit, press, findings, problems } = await openConsole(db);
      await page.getByText("Nothing is remembered yet").waitFor();
      expect(await findings()).toEqual([]);
      expect((await cairn(["demo"], { db })).code).toBe(0);
      const first = async (list: string) =>
        encodeURIComponent((await server.rest().call(list, { project: "demo" }))[list].at(-1).name);
      const owner = server.rest({ token: await page.evaluate("localStorage.getItem('cairn.token')") });
      const add = (operation: string, input: object) => owner.call(operation, { project: "demo", ...input });
      const say = async (fact: object) =>
        (await server.rest().call("remember", { project: "demo", facts: [{ about: "api", ...fact }] })).facts[0].id;
      const fact = await say({ text: "Runs on Node 18" });
      await say({ text: "Runs on Node 22" });
      await say({ about: "Renew the domain", type: "task", text: "The card has expired" });
      await say({ text: "Never deploy on Fridays", rule: true });
      await add("skill_save", { name: "Deploying", kind: "skill", description: "How to deploy", body: "Tag it." });
      await add("dismiss", { ids: [(await add("tidy", {})).findings[0].id] });
      const source = await first("sources");
      const pages = {
        "briefing?": ".briefing-text",
        "rules?": ".rule-list",
        "tasks?": ".finding",
        "pairs?": ".pairs",
        [`fact?id=${fact}&`]: ".fact",
        [`source?name=${source}&show=versions&`]: ".source-versions .code",
        "upkeep?show=dismissed&": "[aria-label=Dismissed]",
        "query?": "textarea",
        "skills?": ".skill-row",
        "inbox?": ".item",
        "search?": ".hit",
        "entities?": ".tile",
        [`entity?name=${await first("entities")}&`]: ".timeline",
        "graph?": "[aria-label^='Map of']",
        "history?": ".change",
        "sources?": ".source",
        [`source?name=${source}&`]: ".passage",
        "learning?topic=Word+order&": ".figures",
        "upkeep?": ".finding",
        "settings?": ".entry",
      };
      for (const [colorScheme, width] of [
        ["light", 1280],
        ["dark", 375],
      ] as const) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width, height: 800 });
        for (const [address, content] of Object.entries(pages)) {
          await visit(`${address}project=demo`);
          await page
            .locator(`.page-${address.split("?")[0]}`)
            .locator(content)
            .first()
            .waitFor();
          expect(await findings(), address).toEqual([]);
          expect(await page.evaluate("document.documentElement.scrollWidth"), address).toBeLessThanOrEqual(width);
        }
        await visit("history?project=demo");
        await press("Undo since a time…");
        await page.getByText("This takes back").waitFor();
        expect(await findings()).toEqual([]);
        await page.keyboard.press("Escape");
      }
      expect(problems()).toEqual([]);
      await visit("settings");
      await press("Sign out");
      await page.getByText("Sign in to Cairn").waitFor();
      expect(await findings()).toEqual([]);
    },
  );

  browserTest("shows stored HTML, script and Mermaid as text on every page", async () => {
    const { page, agent, visit, see, problems } = await openConsole(createSqliteFile());
    const name = `<img src=x onerror="alert(1)">&#?`;
    const text =
      "<script>alert(2)</script> <a href='javascript:alert(3)'>x</a> ```mermaid graph TD; A-->B; click A call alert(4) ```";
    const writer = agent("<u>bot</u>");
    await writer.call("ingest", { source: name, title: name, messages: [{ speaker: name, text }] });
    await writer.call("remember", {
      source: name,
      facts: [
        { about: name, type: "<u>type</u>", tags: ["<u>tag</u>"], text, quote: text },
        { about: name, relation: "<u>knows</u>", to: "Mira" },
        { about: name, text: `${text} again`, quote: "<u>not there</u>" },
      ],
    });
    const named = `?name=${encodeURIComponent(name)}`;
    const pages = {
      inbox: text,
      "search?q=mermaid": text,
      entities: name,
      [`entity${named}`]: text,
      graph: name,
      sources: name,
      [`source${named}`]: text,
      upkeep: "<script>",
      history: "<img src=x",
    };
    for (const [address, shown] of Object.entries(pages)) {
      await visit(address);
      await see(shown, page.locator(`.page-${address.split("?")[0]}`));
      if (address === "history") {
        await page.getByRole("button", { expanded: false }).first().click();
        await see(text, page.locator(".differences"));
      }
      expect(await page.locator("body :is(img, script, u, [href^=javascript])").count(), address).toBe(0);
    }
    expect(problems()).toEqual([]);

    await page.evaluate(() =>
      document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" })),
    );
    expect(await page.evaluate("window.ran")).toBeUndefined();
    await expect.poll(problems).toEqual([expect.stringContaining("Content Security Policy")]);
  });

  browserTest("cannot be used by a page of another origin in the owner's browser", async () => {
    const { server, page, agent, see } = await openConsole(createSqliteFile());
    const { facts } = await agent().call("remember", { facts: [{ about: "Mira", text: "Prefers tea" }] });
    await see("Prefers tea");

    const site = createServer((_, reply) =>
      reply.setHeader("content-type", "text/html").end(`<iframe src="${server.url}/"></iframe>`),
    );
    await once(site.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void site.close().closeAllConnections());
    const other = await page.context().newPage();
    await other.goto(`http://127.0.0.1:${site.address().port}/`);
    const outcome = await other.evaluate(
      async ({ url, body }) => {
        const read = [];
        for (const operation of ["keep", "forget"]) {
          for (const mode of ["cors", "no-cors"]) {
            const reply = fetch(`${url}/v1/${operation}`, { method: "POST", mode, credentials: "include", body });
            read.push(
              await reply.then(
                (response) => response.text(),
                () => "",
              ),
            );
          }
        }
        return { read: read.join(""), stored: localStorage.length, cookie: document.cookie };
      },
      { url: server.url, body: JSON.stringify({ ids: [facts[0].id] }) },
    );
    expect(outcome).toEqual({ read: "", stored: 0, cookie: "" });
    expect(other.frames().map((frame) => frame.url())).toEqual([other.url(), "chrome-error://chromewebdata/"]);
    expect(await page.context().cookies()).toEqual([]);
    const { entities } = await agent().call("open", { names: ["Mira"] });
    expect(entities[0].facts).toMatchObject([{ text: "Prefers tea", standing: "unreviewed" }]);
  });
});
