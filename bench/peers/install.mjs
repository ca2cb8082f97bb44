// Installs the peers and their models into .cache/peers, which may be a link.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { inPackage } from "../workspace.mjs";

/** Something that the reader must install first. */
export class Missing extends Error {}

export const NO_TELEMETRY = {
  DO_NOT_TRACK: "1",
  HF_HUB_DISABLE_TELEMETRY: "1",
  ORT_DISABLE_TELEMETRY: "1",
  MEM0_TELEMETRY: "False",
  OTEL_SDK_DISABLED: "true",
};

const WHERE_TO_GET = {
  uv: "Run scripts/python-tools.sh, or see https://docs.astral.sh/uv.",
  micromamba: "See https://mamba.readthedocs.io.",
};

function run(program, ...args) {
  const PATH = inPackage(".cache/python-tools/bin") + delimiter + process.env.PATH;
  const env = { ...process.env, ...NO_TELEMETRY, PATH };
  const { error, status } = spawnSync(program, args, { env, stdio: ["ignore", process.stderr, process.stderr] });
  if (error?.code === "ENOENT") throw new Missing(`${program} is not installed. ${WHERE_TO_GET[program] ?? ""}`);
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed; its reason is above.`, { cause: error });
}

/** A folder that `fill` has filled. It is made again when its `recipe` changes, or if filling it was interrupted. */
function cached(name, recipe, fill) {
  mkdirSync(inPackage(".cache/peers"), { recursive: true });
  const folder = join(realpathSync(inPackage(".cache/peers")), name);
  const stamp = join(folder, "recipe");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === recipe) return folder;
  console.error(`  installing ${name} in ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  fill(folder);
  writeFileSync(stamp, recipe);
  return folder;
}

/** A Python environment with these packages. */
export const environment = (name, packages) =>
  cached(name, packages.join(" "), (folder) => {
    run("uv", "venv", "--quiet", "--python", "3.12", folder);
    run("uv", "pip", "install", "--quiet", "--python", folder, ...packages);
  });

/** The folder from which Python imports spaCy's English model. PyPI does not have it. */
export function spacyModel() {
  const packages = ["spacy-model-en_core_web_sm=3.8.0", "python=3.12"];
  const from = ["--override-channels", "--channel", "conda-forge"];
  const prefix = cached("spacy-model", packages.join(" "), (folder) =>
    run("micromamba", "create", "-qy", "--no-deps", "--prefix", folder, ...from, ...packages),
  );
  return join(prefix, "lib/python3.12/site-packages");
}

/** The folder that a script of this directory fills. It gets that folder, then `args`, and runs in this environment. */
export function prepared(name, venv, script, ...args) {
  const file = inPackage(`bench/peers/${script}`);
  const fill = (folder) => run(join(venv, "bin/python"), "-B", file, folder, ...args);
  return cached(name, readFileSync(file, "utf8"), fill);
}
