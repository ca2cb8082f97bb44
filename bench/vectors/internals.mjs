// No operation takes a ready-made vector or gives a bare vector search, so these parts are bundled from the source.

import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const inPackage = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const EXPORTS = {
  "app.ts": "App",
  "catalog.ts": "operations",
  "base/log.ts": "plainLog",
  "settings/settings.ts": "loadSettings",
  "models/open.ts": "openModels",
  "features/recall/ranking/filter.ts": "makeFilter",
  "features/recall/vectors/index.ts": "indexerService, nearest",
  "features/recall/vectors/projects.ts": "reading",
};

export async function loadInternals(exports = EXPORTS) {
  const outfile = inPackage(".cache/bench-internals.mjs");
  const lines = Object.entries(exports).map(([file, names]) => `export { ${names} } from "./${file}";`);
  await build({
    stdin: { contents: lines.join("\n"), resolveDir: inPackage("src") },
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
    outfile,
  });
  return import(new URL("../../.cache/bench-internals.mjs", import.meta.url));
}
