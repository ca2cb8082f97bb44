import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect } from "vitest";
import { installCopy } from "../support/install.ts";
import { expectedRuntime, localModelEnv, modelTest } from "../support/models.ts";
import { cairnJson, packageRoot } from "../support/process.ts";
import { scratchFile, scratchFolder } from "../support/scratch.ts";

const env = { ...localModelEnv, CAIRN_RERANKER: "local" };

async function expectRuntime(name: string, bin?: string) {
  const { checks } = await cairnJson(["doctor"], { bin, env });
  for (const role of ["embeddings", "reranker"]) {
    expect(checks.find((check) => check.name === role).detail).toContain(`answers, on the ${name} runtime`);
  }
}

/** Runs a program that has the library open as `cairn`, and gives what it prints. It must exit with 0. */
async function withLibrary(body: string, where: "main thread" | "worker") {
  const library = JSON.stringify(pathToFileURL(join(packageRoot, "dist/library.js")));
  const program = scratchFile("program.mjs", `const cairn = await (await import(${library})).openCairn();\n${body}`);
  const args = where === "worker" ? ["-e", `new worker_threads.Worker(${JSON.stringify(program)})`] : [program];
  const home = scratchFolder();
  const run = promisify(execFile)(process.execPath, args, { env: { ...env, HOME: home, CAIRN_HOME: home } });
  return (await run).stdout;
}

modelTest("the native runtime is the default, and WebAssembly takes over a store where it cannot load", async () => {
  await expectRuntime(expectedRuntime);
  const home = scratchFolder();
  await cairnJson(["remember", "Mira", "Is allergic to sesame"], { home, env });
  await cairnJson(["index"], { home, env });

  const { folder, bin } = installCopy();
  rmSync(join(folder, "dist/bin"), { recursive: true, force: true });
  await cairnJson(["remember", "Jonas", "Drives a blue van"], { bin, home, env });
  await cairnJson(["index"], { bin, home, env });
  const best = async (query: string) =>
    JSON.stringify((await cairnJson(["recall", query], { bin, home, env })).results[0]);
  expect(await best("food intolerance")).toContain("sesame");
  expect(await best("what vehicle")).toContain("van");

  const binaries = join(folder, "dist/bin/napi-v6", process.platform, process.arch);
  mkdirSync(binaries, { recursive: true });
  writeFileSync(join(binaries, "onnxruntime_binding.node"), "for another system");
  await expectRuntime("WebAssembly", bin);
});

modelTest("WebAssembly takes over if the native runtime loads but cannot open a model", async () => {
  const { bin } = installCopy();
  const refusal = `
    const { dlopen } = process;
    process.dlopen = (module, path, ...rest) => {
      dlopen(module, path, ...rest);
      if (!path.includes("onnxruntime")) return;
      const InferenceSession = class { loadModel() { throw new Error("unsupported"); } };
      module.exports = { ...module.exports, InferenceSession };
    };\n`;
  const worker = join(dirname(bin), "model-worker.js");
  writeFileSync(worker, `${refusal}${readFileSync(worker, "utf8")}`);
  await expectRuntime("WebAssembly", bin);
});

modelTest("a program may exit while a model runs", async () => {
  const body = `
    const facts = Array.from({ length: 30 }, (_, n) => ({ about: "Thing " + n, text: n + " tea and vans".repeat(100) }));
    await cairn.remember({ facts });
    await cairn.recall({ query: "tea" });
    cairn.recall({ query: "vans" });
    setTimeout(() => process.exit(0), 150);`;
  expect(await withLibrary(body, "main thread")).toBe("");
});

modelTest("a library in a worker, which cannot turn the native runtime's telemetry off, does not load it", async () => {
  const body = `
    await cairn.remember({ facts: [{ about: "Mira", text: "Is allergic to sesame" }] });
    await cairn.index({});
    const native = process.report.getReport().sharedObjects.some((path) => path.includes("onnxruntime"));
    console.log(native, process.env.ORT_DISABLE_TELEMETRY, (await cairn.status({})).embeddings.waiting);
    await cairn.close();`;
  expect(await withLibrary(body, "worker")).toBe("false 1 0\n");
  expect(await withLibrary(body, "main thread")).toBe(`${expectedRuntime === "native"} 1 0\n`);
});
