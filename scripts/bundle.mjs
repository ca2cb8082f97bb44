// Rolldown, because it drops the unused parts of zod and keeps what a start needs in a few files. esbuild does neither.
import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { build } from "rolldown";

const ADAPTER = /src[\\/]surfaces[\\/]adapters[\\/]/;

/** Bundles entry points for Node, with a chunk for each dynamic import. Gives the paths of the files that went in. */
export async function bundle(input, output) {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const written = await build({
    input,
    platform: "node",
    checks: { ineffectiveDynamicImport: false },
    // An adapter gets the app's own copy of its framework, even of `ai`, which the rest of Cairn inlines.
    external: (id, importer = "") =>
      Object.keys(ADAPTER.test(importer) ? peerDependencies : dependencies).some((name) =>
        `${id}/`.startsWith(`${name}/`),
      ),
    resolve: {
      mainFields: ["module", "main"],
      alias: { "@modelcontextprotocol/server/_shims": resolve("scripts/mcp-shims.mjs") },
    },
    transform: { target: "node20" },
    output: {
      chunkFileNames: "chunks/[name]-[hash].js",
      // Stack traces keep their names.
      minify: { mangle: { keepNames: true } },
      // One wide character makes V8 keep a whole file at twice the size.
      charset: "ascii",
      comments: false,
      ...output,
    },
  });
  return written.output.flatMap(({ moduleIds = [] }) => moduleIds.map((id) => relative(".", id).replaceAll("\\", "/")));
}
