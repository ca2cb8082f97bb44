// What the plugin and the bundle have in common. Each script takes the folder to build into, which is build/ by default.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { bundle } from "../bundle.mjs";

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));
const { name, version, description, license, type, imports, engines } = readJson("package.json");

export const output = resolve(process.argv[2] ?? "build");
export const about = { name: "cairn", version, description, author: { name: "Cairn" }, license };
export const nodeVersions = engines.node;

export function writeJson(file, value) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);
}

/** Fills a folder with a Cairn that needs nothing installed, and gives the path of its launcher in there. */
export async function stage(folder, launcher) {
  rmSync(folder, { recursive: true, force: true });
  const needed = Object.entries(readJson("package-lock.json").packages).filter(([path, { dev }]) => path && !dev);
  // SQLite comes built for every system, so its C sources stay behind.
  const filter = (path) => !/@photostructure[\\/]sqlite[\\/]src$/.test(path);
  for (const path of ["dist", "LICENSE", ...needed.map(([path]) => path)])
    cpSync(path, join(folder, path), { recursive: true, filter });
  // It names no dependencies, which a client would try to install.
  writeJson(join(folder, "package.json"), { name, version, license, private: true, type, imports });
  const dir = join(folder, "launcher");
  await bundle({ [launcher]: `src/surfaces/packaged/${launcher}.ts` }, { dir, chunkFileNames: "[name]-[hash].js" });
  return `launcher/${launcher}.js`;
}
