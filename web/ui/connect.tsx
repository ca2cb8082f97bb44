import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { href, project } from "../lib/route.ts";
import { session } from "../lib/session.ts";
import { Snippet } from "./bits.tsx";
import { Segments } from "./button.tsx";
import { Stones } from "./states.tsx";

function recipes(): Record<string, { how: string; text: string }> {
  const args = project.value ? ["--project", project.value] : [];
  const flag = project.value ? ` --project '${project.value.replaceAll("'", "'\\''")}'` : "";
  return {
    "This machine": {
      how: "Run this where Cairn is. It finds Claude, Cursor, VS Code, Codex and Gemini, shows the change, and asks.",
      text: `cairn setup${flag}`,
    },
    "Other clients": {
      how: "Add this to the MCP settings of any other client.",
      text: `{\n  "mcpServers": {\n    "cairn": { "command": "cairn", "args": ${JSON.stringify(args)} }\n  }\n}`,
    },
    HTTP: {
      how: "Give a client this address. Once a token exists, it must send one as a bearer token or, if the server has a public URL, ask you to approve it.",
      text: new URL("mcp", location.href).href,
    },
  };
}

export function ConnectRecipes(): VNode {
  // Whoever came with a token, not the owner's link, is likely elsewhere, where the command would begin another memory.
  const [client, setClient] = useState(session.value?.user === "owner" ? "This machine" : "HTTP");
  const all = recipes();
  return (
    <div class="stack">
      <Segments
        label="Client"
        value={client}
        options={Object.keys(all).map((name) => [name, name])}
        onChange={setClient}
      />
      <p class="muted">{all[client]?.how}</p>
      <Snippet label="the set-up" text={all[client]?.text ?? ""} />
    </div>
  );
}

/** What a project shows until something is stored in it. */
export function Welcome(): VNode {
  return (
    <div class="welcome">
      <Stones />
      <h2>Nothing is remembered yet</h2>
      <p class="lead">Connect an agent. What it learns appears here, for you to keep or reject.</p>
      <div class="card padded">
        <ConnectRecipes />
      </div>
      <p class="muted">
        Or <a href={href("settings")}>import a memory file</a>, or run <code>cairn demo</code> for an example to
        explore.
      </p>
    </div>
  );
}
