// Anthropic's own tools for the plugin and the bundle. Run by itself, this installs them into .cache/client-tools.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

function tool(name, version, file) {
  const prefix = fileURLToPath(new URL(`../.cache/client-tools/${name}-${version}`, import.meta.url));
  const script = join(prefix, "node_modules/@anthropic-ai", name, file);
  return {
    /** To be run with Node. */
    script,
    install() {
      if (existsSync(script)) return;
      mkdirSync(prefix, { recursive: true });
      const flags = "--prefix=. --no-global --ignore-scripts --include=optional --no-audit --no-fund";
      execSync(`npm install ${flags} @anthropic-ai/${name}@${version}`, { cwd: prefix, stdio: ["ignore", 2, 2] });
    },
  };
}

export const claudeCode = tool("claude-code", "2.1.358", "cli-wrapper.cjs");
export const mcpb = tool("mcpb", "2.1.2", "dist/cli/cli.js");

if (process.argv[1] === fileURLToPath(import.meta.url)) for (const one of [claudeCode, mcpb]) one.install();
