// Builds the bundle for Claude Desktop.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { mcpb } from "../client-tools.mjs";
import { about, nodeVersions, output, stage, writeJson } from "./stage.mjs";

const field = (title, description, sensitive) => ({ type: "string", title, description, sensitive, default: "" });
const fields = {
  // Sensitive, since a URL may hold a password.
  db: field(
    "Database",
    "A SQLite file or a postgres:// URL. Leave it blank to share the cairn command's memory.",
    true,
  ),
  server: field(
    "Server",
    "In place of a database, a Cairn server's address, such as https://memory.example.org.",
    false,
  ),
  token: field("Token", "For the server, as cairn token create printed it.", true),
};

mcpb.install();
const folder = join(output, "mcpb");
const launcher = await stage(folder, "desktop");
writeJson(join(folder, "manifest.json"), {
  manifest_version: "0.3",
  ...about,
  display_name: "Cairn",
  server: {
    type: "node",
    entry_point: launcher,
    mcp_config: {
      command: "node",
      args: [`\${__dirname}/${launcher}`],
      env: Object.fromEntries(
        Object.keys(fields).map((key) => [`CAIRN_FIELD_${key.toUpperCase()}`, `\${user_config.${key}}`]),
      ),
    },
  },
  tools_generated: true,
  user_config: fields,
  compatibility: { platforms: ["darwin", "win32", "linux"], runtimes: { node: nodeVersions } },
});

// Packing validates the manifest first.
const file = join(output, "cairn.mcpb");
execFileSync(process.execPath, [mcpb.script, "pack", folder, file], { stdio: ["ignore", "pipe", "inherit"] });
rmSync(folder, { recursive: true });
console.log(`To install it, open this file with Claude Desktop: ${file}`);
