import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { packageRoot } from "./support/process.ts";

const { dependencies, devDependencies, inlinedDependencies, peerDependencies } = JSON.parse(
  readFileSync(join(packageRoot, "package.json"), "utf8"),
);

function packagesOf(paths: string[]): string[] {
  const names = paths
    .filter((path) => !path.startsWith(".") && !isBuiltin(path))
    .map((path) => path.split("/", path.startsWith("@") ? 2 : 1).join("/"));
  return [...new Set(names)].sort();
}

test("package.json names exactly the packages that the program and the console import", async () => {
  const entryPoints = ["src", "web"].flatMap((folder) =>
    readdirSync(join(packageRoot, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => /(?<!\.d)\.tsx?$/.test(name))
      .map((name) => join(packageRoot, folder, name)),
  );
  const { metafile } = await build({ entryPoints, outdir: "unused", write: false, metafile: true, format: "esm" });
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  // esbuild does not see what `createRequire` loads.
  const required = entryPoints.flatMap(
    (file) => readFileSync(file, "utf8").match(/(?<=createRequire\(import\.meta\.url\)\(")[^"]+/g) ?? [],
  );

  // An adapter may need no more of its framework than the types.
  const frameworks = Object.keys(peerDependencies);
  expect(packagesOf([...Object.keys(dependencies), ...inlinedDependencies, ...frameworks])).toEqual(
    packagesOf([...imported, ...required, ...frameworks]),
  );
  expect(Object.keys(devDependencies)).toEqual(expect.arrayContaining([...inlinedDependencies, ...frameworks]));
});

test("a start of the MCP server loads only these packages, and leaves the rest to a dynamic import", async () => {
  const started = new Set(["src/surfaces/cli/main.ts", "src/surfaces/mcp/stdio.ts"]);
  const { metafile } = await build({
    absWorkingDir: packageRoot,
    entryPoints: [...started],
    bundle: true,
    packages: "external",
    outdir: "unused",
    write: false,
    metafile: true,
    format: "esm",
  });
  const loaded: string[] = [];
  for (const file of started)
    for (const { path, kind, external } of metafile.inputs[file].imports) {
      if (kind === "dynamic-import") continue;
      if (external) loaded.push(path);
      else started.add(path);
    }

  expect(packagesOf(loaded)).toEqual([
    "@modelcontextprotocol/server",
    "@orama/stopwords",
    "async-mutex",
    "commander",
    "dotenv",
    "env-paths",
    "fastest-levenshtein",
    "jsonc-parser",
    "kysely",
    "lru-cache",
    "pluralize",
    "porter2",
    "stopword",
    "zod",
  ]);
});

// npm 10 ignores "allowScripts", and runs a package's install script if the lock file says that it has one.
test("the lock file hides onnxruntime-node's install script, which downloads CUDA", () => {
  const { packages } = JSON.parse(readFileSync(join(packageRoot, "package-lock.json"), "utf8"));
  expect(packages["node_modules/onnxruntime-node"]).not.toHaveProperty("hasInstallScript");
});
