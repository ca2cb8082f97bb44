// Packages under "dependencies" stay outside the bundle, and those under "inlinedDependencies" go in.
import { chmodSync, copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { buildConsole } from "./build-console.mjs";
import { buildGrammar } from "./build-grammar.mjs";
import { buildPlaces } from "./build-places.mjs";
import { bundle } from "./bundle.mjs";
import { notices } from "./notices.mjs";

/** The library's types: the part that is written out, and the part that comes from the operations' schemas. */
async function declarations() {
  const dir = "node_modules/.cache/cairn";
  await bundle({ declarations: "scripts/declarations.ts" }, { dir, cleanDir: true });
  const { operationDeclarations } = await import(`../${dir}/declarations.js`);
  return `${readFileSync("src/surfaces/library/api.d.ts", "utf8")}\n${operationDeclarations()}`;
}

// An earlier build's files would be packed too.
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
buildGrammar();
const places = buildPlaces();

const SERVERLESS = ["vercel", "lambda"];
const entries = {
  cairn: "src/surfaces/cli/launch.ts",
  library: "src/surfaces/library/index.ts",
  ...Object.fromEntries(SERVERLESS.map((name) => [name, `src/surfaces/serverless/${name}.ts`])),
};
// Each file costs a start time, so the app and all that it imports statically make one chunk.
const APP = { name: "app", test: /src[\\/]app\.ts$/ };
const [program, worker, converter, relay, remote, types, web] = await Promise.all([
  bundle(entries, { dir: "dist", codeSplitting: { groups: [APP] } }),
  bundle({ "model-worker": "src/models/local/worker.ts" }, { dir: "dist" }),
  bundle({ "document-worker": "src/features/transfer/documents/convert/worker.ts" }, { dir: "dist" }),
  bundle({ "hook-relay": "src/surfaces/hooks/relay.ts" }, { dir: "dist", codeSplitting: false }),
  bundle({ "hook-remote": "src/surfaces/hooks/remote-prompt.ts" }, { dir: "dist", codeSplitting: false }),
  declarations(),
  buildConsole(),
]);
writeFileSync("dist/library.d.ts", types);
for (const name of SERVERLESS) copyFileSync(`src/surfaces/serverless/${name}-api.d.ts`, `dist/${name}.d.ts`);
writeFileSync(
  "dist/THIRD-PARTY-NOTICES.txt",
  notices([...program, ...worker, ...converter, ...relay, ...remote, ...places, ...Object.keys(web.inputs)]),
);

// Compressed, it makes an install 10 MB smaller, and a model 35 ms slower to load.
const runtime = readFileSync("node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm");
writeFileSync("dist/onnx-runtime.wasm.gz", gzipSync(runtime, { level: 1 }));
// The native runtime's chunk looks here. Each system's binaries take up to 48 MB, so a build has only its own.
// Windows gets none, because the makers document no switch that turns all their telemetry off there.
const binaries = `bin/napi-v6/${process.platform}/${process.arch}`;
const library = { linux: "libonnxruntime.so.1", darwin: "libonnxruntime.1.dylib" }[process.platform];
if (library && existsSync(`node_modules/onnxruntime-node/${binaries}`)) {
  for (const file of [library, "onnxruntime_binding.node"]) {
    cpSync(`node_modules/onnxruntime-node/${binaries}/${file}`, `dist/${binaries}/${file}`);
  }
}
// The sandbox library looks here for the helper that keeps a script from the machine's Unix sockets.
for (const arch of ["x64", "arm64"]) {
  const helper = `vendor/seccomp/${arch}/apply-seccomp`;
  cpSync(`node_modules/@anthropic-ai/sandbox-runtime/${helper}`, `dist/${helper}`);
}
chmodSync("dist/cairn.js", 0o755);
