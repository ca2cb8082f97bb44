import axe from "axe-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { chromiumPath, launchChromium } from "../../scripts/chromium.mjs";
import { freePort } from "../../scripts/postgres-server.mjs";
import { cairn } from "./process.ts";
import { serve } from "./serve.ts";

/** A test that needs Chromium, and is skipped without it. */
export const browserTest = test.skipIf(!chromiumPath);

/** Call it at the top of a file. Its tests share one browser, and each gets a server and a signed-in page. */
export function useConsole() {
  let browser: ReturnType<typeof launchChromium> | undefined;
  afterAll(async () => (await browser)?.close());

  return async function openConsole(db: string, env?: Record<string, string>, { oauth = false } = {}) {
    browser ??= launchChromium();
    const port = oauth ? await freePort() : 0;
    const server = await serve({ db, env, port, args: oauth ? ["--public-url", `http://127.0.0.1:${port}`] : [] });
    const context = await (await browser).newContext({
      viewport: { width: 1280, height: 900 },
      reducedMotion: "reduce",
    });
    onTestFinished(() => context.close());
    context.setDefaultTimeout(15_000);
    const page = await context.newPage();

    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(String(error)));
    page.on(
      "console",
      (message) =>
        ["error", "warning"].includes(message.type()) && problems.push(`${message.text()} ${message.location().url}`),
    );
    page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("request", (request) => new URL(request.url()).origin !== server.url && problems.push(request.url()));

    // A server with a public URL prints no link.
    const printed = oauth ? await cairn(["console", "--no-open", "--as-owner"], { db }) : server.output;
    await expect.poll(() => printed.stdout).toContain("#signin=");
    const link = /http\S+#signin=\S+/.exec(printed.stdout)[0];
    await page.goto(link);
    await page.getByRole("heading", { name: "Inbox" }).waitFor();

    return {
      server,
      page,
      link,
      agent: (name = "claude-code") => server.rest({ headers: { "cairn-client": name } }),
      visit: (address: string) => page.goto(`${server.url}/#/${address}`),
      /** Waits for text to show, by default in the page's main part. */
      see: (text: string | RegExp, within = page.getByRole("main")) => within.getByText(text).first().waitFor(),
      /** The pointer comes from elsewhere, or two quick presses on one spot would be a double click. */
      async press(name: string, within = page) {
        await page.mouse.move(0, 0);
        await within.getByRole("button", { name, exact: true }).click();
      },
      /** Does something between the page's next call of an operation and the server's hearing of it. */
      beforeNext: (operation: string, work: () => Promise<unknown>) =>
        page.route(`**/v1/${operation}`, (route) => work().then(() => route.continue()), { times: 1 }),
      toast: page.getByRole("status", { name: "Last act" }),
      dialog: page.getByRole("dialog"),
      /** Console errors, script dialogs and requests to other origins since the last call. */
      problems: () => problems.splice(0),
      /** Serious and critical findings of axe on the page as it stands. */
      async findings() {
        if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
        const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
        return violations
          .filter(({ impact }) => ["serious", "critical"].includes(impact))
          .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
      },
    };
  };
}
