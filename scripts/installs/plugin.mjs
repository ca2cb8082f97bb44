// Builds a marketplace for Claude Code that holds one plugin: Cairn's server and hooks.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { bundle } from "../bundle.mjs";
import { about, output, stage, writeJson } from "./stage.mjs";

const CLIENT = "claude-code";
const marketplace = join(output, CLIENT);
const plugin = join(marketplace, about.name);
const launcher = `\${CLAUDE_PLUGIN_ROOT}/${await stage(plugin, "plugin")}`;

const dir = "node_modules/.cache/cairn-plugin";
await bundle({ clients: "src/surfaces/hooks/clients.ts" }, { dir, entryFileNames: "[name].mjs" });
const { HOOKS, HOOK_CLIENTS } = await import(pathToFileURL(resolve(dir, "clients.mjs")).href);
const { events, entry } = HOOK_CLIENTS[CLIENT];
// This line reads the same in sh, Git Bash and PowerShell.
const run = (hook) => ({ command: `node "${launcher}" hook ${hook} --client ${CLIENT}` });

writeJson(join(plugin, "hooks/hooks.json"), {
  hooks: Object.fromEntries(HOOKS.map((hook) => [events[hook], [entry(run(hook), hook)]])),
});
writeJson(join(plugin, ".mcp.json"), { mcpServers: { [about.name]: { command: "node", args: [launcher] } } });
writeJson(join(plugin, ".claude-plugin/plugin.json"), {
  ...about,
  userConfig: {
    store_chats: {
      type: "boolean",
      title: "Store chats",
      description: "When a chat ends, keep what you and Claude said in Cairn's memory.",
      default: false,
    },
  },
});
writeJson(join(marketplace, ".claude-plugin/marketplace.json"), {
  name: about.name,
  description: about.description,
  owner: about.author,
  plugins: [{ name: about.name, description: about.description, source: `./${about.name}` }],
});
console.log(`To install it, run: claude plugin install ${about.name} --marketplace "${marketplace}"`);
