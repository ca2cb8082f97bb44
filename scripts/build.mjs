// Packages under "dependencies" stay outside the bundle, and those under "inlinedDependencies" go in.
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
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

async function precompileStart() {
  const dir = "node_modules/.cache/cairn";
  await bundle({ precompiled: "src/surfaces/cli/precompiled.ts" }, { dir });
  const { precompile } = await import(`../${dir}/precompiled.js`);
  precompile(realpathSync("dist/cli/start.cjs"));
}

// An earlier build's files would be packed too.
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
buildGrammar();
const places = buildPlaces();

// Each NAME.ts with published types beside it, in NAME-api.d.ts, is the entry point cairn-memory/NAME.
const subpaths = readdirSync("src/surfaces", { recursive: true })
  .filter((file) => file.endsWith("-api.d.ts"))
  .map((file) => join("src/surfaces", file.replace("-api.d.ts", "")));
const entries = {
  library: "src/surfaces/library/index.ts",
  ...Object.fromEntries(subpaths.map((path) => [basename(path), `${path}.ts`])),
};
// Each file costs a start time, so the app and all that it imports statically make one chunk.
const APP = { name: "app", test: /src[\\/]app\.ts$/ };
// The command has all that a start of the MCP server needs in one chunk, which is compiled here: see precompiled.ts.
const START = { name: "start", test: /src[\\/]surfaces[\\/](cli[\\/]main|mcp[\\/]stdio)\.ts$/ };
const COMMAND = {
  dir: "dist/cli",
  format: "cjs",
  strict: true,
  entryFileNames: "[name].cjs",
  chunkFileNames: ({ name }) => (name === START.name ? "start.cjs" : "[name]-[hash].cjs"),
  dynamicImportInCjs: false,
  codeSplitting: { groups: [START] },
};
const [command, library, worker, converter, relay, remote, types, web] = await Promise.all([
  bundle({ main: "src/surfaces/cli/main.ts" }, COMMAND),
  bundle(entries, { dir: "dist", codeSplitting: { groups: [APP] } }),
  bundle({ "model-worker": "src/models/local/worker.ts" }, { dir: "dist" }),
  bundle({ "document-worker": "src/features/transfer/documents/convert/worker.ts" }, { dir: "dist" }),
  bundle({ "hook-relay": "src/surfaces/hooks/relay.ts" }, { dir: "dist", codeSplitting: false }),
  bundle({ "hook-remote": "src/surfaces/hooks/remote-prompt.ts" }, { dir: "dist", codeSplitting: false }),
  declarations(),
  buildConsole(),
]);
await precompileStart();
writeFileSync("dist/library.d.ts", types);
for (const path of subpaths) {
  const declared = readFileSync(`${path}-api.d.ts`, "utf8");
  writeFileSync(`dist/${basename(path)}.d.ts`, declared.replaceAll("../library/api.d.ts", "./library.js"));
}
writeFileSync(
  "dist/THIRD-PARTY-NOTICES.txt",
  notices([
    ...command,
    ...library,
    ...worker,
    ...converter,
    ...relay,
    ...remote,
    ...places,
    ...Object.keys(web.inputs),
  ]),
);

// Compressed, it makes an install 10 MB smaller, and a model 35 ms slower to load.
const runtime = readFileSync("node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm");
writeFileSync("dist/onnx-runtime.wasm.gz", gzipSync(runtime, { level: 1 }));
// The native runtime's chunk looks here. Each system's binaries take up to 48 MB, so a build has only its own.
// Windows gets none, because the makers document no switch that turns all their telemetry off there.
const binaries = `bin/napi-v6/${process.platform}/${process.arch}`;
const shared = { linux: "libonnxruntime.so.1", darwin: "libonnxruntime.1.dylib" }[process.platform];
if (shared && existsSync(`node_modules/onnxruntime-node/${binaries}`)) {
  for (const file of [shared, "onnxruntime_binding.node"]) {
    cpSync(`node_modules/onnxruntime-node/${binaries}/${file}`, `dist/${binaries}/${file}`);
  }
}
// The sandbox library looks here for the helper that keeps a script from the machine's Unix sockets.
for (const arch of ["x64", "arm64"]) {
  const helper = `vendor/seccomp/${arch}/apply-seccomp`;
  cpSync(`node_modules/@anthropic-ai/sandbox-runtime/${helper}`, `dist/${helper}`);
}
// Last, as its date says that the build is whole.
await bundle({ cairn: "src/surfaces/cli/launch.ts" }, { dir: "dist" });
chmodSync("dist/cairn.js", 0o755);
