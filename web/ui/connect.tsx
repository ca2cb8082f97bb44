import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { request } from "../lib/api.ts";
import { pulse } from "../lib/live.ts";
import { useLoad } from "../lib/query.ts";
import { href, project } from "../lib/route.ts";
import { session } from "../lib/session.ts";
import { Snippet } from "./bits.tsx";
import { Segments } from "./button.tsx";
import { Stones } from "./states.tsx";

interface Destination {
  name: string;
  /** Unasked, setup gives each repository its own project, and everything else this one. */
  isUsual: boolean;
  args: string[];
  /** The same arguments, quoted for a shell. */
  words: string[];
  /** What a command needs that no argument can give. */
  env: string;
}

/** How a command reaches the open project of this store. Undefined until that is known. */
function useDestination(): Destination | undefined {
  const store = useLoad<{ db?: string }>("store", async () => (await request("GET", "session/store")).json());
  const name = pulse.value?.project;
  if (!name || !store.answer) return undefined;
  // The store's file or "postgres", unless it is the usual one.
  const db = store.data?.db;
  const isUsual = name === "personal" && !project.value;
  const flags = Object.entries({ "--project": !isUsual && name, "--db": db !== "postgres" && db });
  const args = flags.flatMap(([flag, value]) =>
    !value ? [] : value.startsWith("-") ? `${flag}=${value}` : [flag, value],
  );
  const words = args.map((word) => (/^--\w+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`));
  const env = db === "postgres" ? " This memory is in PostgreSQL, so CAIRN_DB must hold its URL there too." : "";
  return { name, isUsual, args, words, env };
}

/** A command to copy, with the arguments that point it at the open project. */
export function Command({ label, text }: { label: string; text: string }): VNode | null {
  const to = useDestination();
  if (!to) return null;
  return (
    <>
      <Snippet label={label} text={[text, ...to.words].join(" ")} />
      {to.env && <p class="muted">{to.env}</p>}
    </>
  );
}

function recipes({ name, isUsual, args, words, env }: Destination): Record<string, { how: string; text: string }> {
  return {
    "This machine": {
      how: `Run this where Cairn is. It finds Claude, Cursor, VS Code, Codex and Gemini, shows the change, and asks.${isUsual ? " In a repository, a coding agent gets that repository’s own project." : ""}${env}`,
      text: ["cairn setup", ...words].join(" "),
    },
    "Other clients": {
      how: `Add this to the MCP settings of any other client.${env}`,
      text: `{\n  "mcpServers": {\n    "cairn": { "command": "cairn", "args": ${JSON.stringify(args)} }\n  }\n}`,
    },
    HTTP: {
      how: "Give a client this address. Once a token exists, it must send one as a bearer token or, if the server has a public URL, ask you to approve it.",
      text: new URL(`mcp?project=${encodeURIComponent(name)}`, location.href).href,
    },
  };
}

export function ConnectRecipes(): VNode | null {
  // Whoever came with a token, not the owner's link, is likely elsewhere, where the command would begin another memory.
  const [client, setClient] = useState(session.value?.user === "owner" ? "This machine" : "HTTP");
  const to = useDestination();
  if (!to) return null;
  const all = recipes(to);
  return (
    <div class="stack">
      <Segments
        label="Client"
        value={client}
        options={Object.keys(all).map((one) => [one, one])}
        onChange={setClient}
      />
      <p class="muted">{all[client]?.how}</p>
      <Snippet label="the set-up" text={all[client]?.text ?? ""} />
    </div>
  );
}

/** What a project shows until something is stored in it. */
export function Welcome({ children }: { children?: ComponentChildren }): VNode {
  return (
    <div class="welcome">
      <Stones />
      <h2>Nothing is remembered yet</h2>
      <p class="lead">Connect an agent. What it learns appears here, for you to keep or reject.</p>
      <div class="card padded">
        <ConnectRecipes />
      </div>
      <p class="muted">
        Or <a href={href("settings")}>import a file</a>, or run <code>cairn demo</code> for an example to explore.
      </p>
      {children && <p class="muted">{children}</p>}
    </div>
  );
}
