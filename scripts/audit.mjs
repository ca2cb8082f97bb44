// Audits what runs on a user's machine. To npm a bundled package is a development tool, so it is shown a copy of the
// manifest in which those packages are dependencies. Arguments are passed on to `npm audit`.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
for (const name of manifest.inlinedDependencies) {
  manifest.dependencies[name] = manifest.devDependencies[name];
  delete manifest.devDependencies[name];
}

const cwd = mkdtempSync(join(tmpdir(), "cairn-audit-"));
writeFileSync(join(cwd, "package.json"), JSON.stringify(manifest));
copyFileSync("package-lock.json", join(cwd, "package-lock.json"));
const args = ["audit", "--omit=dev", "--package-lock-only", "--prefix=.", ...process.argv.slice(2)];
process.exitCode = spawnSync("npm", args, { cwd, stdio: "inherit", shell: process.platform === "win32" }).status ?? 1;
rmSync(cwd, { recursive: true });
