import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { packageRoot } from "./support/process.ts";

const { dependencies, devDependencies, inlinedDependencies } = JSON.parse(
  readFileSync(join(packageRoot, "package.json"), "utf8"),
);

test("package.json names exactly the packages that the program and the console import", async () => {
  const entryPoints = ["src", "web"].flatMap((folder) =>
    readdirSync(join(packageRoot, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => /(?<!\.d)\.tsx?$/.test(name))
      .map((name) => join(packageRoot, folder, name)),
  );
  const { metafile } = await build({ entryPoints, outdir: "unused", write: false, metafile: true, format: "esm" });
  const imported = Object.values(metafile.outputs)
    .flatMap(({ imports }) => imports)
    .filter(({ path }) => !path.startsWith(".") && !isBuiltin(path))
    .map(({ path }) => path.split("/", path.startsWith("@") ? 2 : 1).join("/"));

  expect([...Object.keys(dependencies), ...inlinedDependencies].sort()).toEqual([...new Set(imported)].sort());
  expect(Object.keys(devDependencies)).toEqual(expect.arrayContaining(inlinedDependencies));
});

// npm 10 ignores "allowScripts", and runs a package's install script if the lock file says that it has one.
test("the lock file hides onnxruntime-node's install script, which downloads CUDA", () => {
  const { packages } = JSON.parse(readFileSync(join(packageRoot, "package-lock.json"), "utf8"));
  expect(packages["node_modules/onnxruntime-node"]).not.toHaveProperty("hasInstallScript");
});
