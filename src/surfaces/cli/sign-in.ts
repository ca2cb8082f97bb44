import { spawn } from "node:child_process";
import type { App } from "../../app.ts";
import { forgetServer, newSignInCode, serversHere } from "../../features/access/index.ts";
import { SERVER_HEADER } from "../http/health.ts";

const PROBE_MS = 5000;

/** The code is in the fragment, which browsers never send and so no proxy logs. */
export async function signInLink({ runtime }: App, url: string, project?: string): Promise<string> {
  const fragment = new URLSearchParams({ signin: await newSignInCode(runtime.db), ...(project && { project }) });
  return `${runtime.settings.publicUrl ?? url}/#${fragment}`;
}

/** The address of a live server of this store on this machine. Another program may have taken a dead one's port. */
export async function runningServer({ runtime: { db } }: App): Promise<string | undefined> {
  const servers = await serversHere(db);
  const states = await Promise.all(
    servers.map(({ id, url }) =>
      fetch(`${url}/healthz`, { method: "HEAD", redirect: "manual", signal: AbortSignal.timeout(PROBE_MS) }).then(
        ({ ok, headers }) => (headers.get(SERVER_HEADER) !== id ? "gone" : ok ? "live" : "busy"),
        (error: Error) => (error.name === "TimeoutError" ? "busy" : "gone"),
      ),
    ),
  );
  for (const [index, { id }] of servers.entries()) if (states[index] === "gone") await forgetServer(db, id);
  return servers[states.indexOf("live")]?.url;
}

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** If there is no browser, the printed link is the way in. */
export function openBrowser(link: string): void {
  const { BROWSER } = process.env;
  const [command = "xdg-open", ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  spawn(command, [...args, link], { stdio: "ignore", detached: true })
    .on("error", () => process.stderr.write("No browser could be started. Open the link yourself.\n"))
    .unref();
}
