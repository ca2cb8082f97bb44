import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { CairnError, openCairn } from "../../src/surfaces/library/index.ts";
import { packageRoot } from "./process.ts";
import { scratchFolder } from "./scratch.ts";

export async function openLibrary(db: string, options: object = {}) {
  const cairn = await openCairn({ db, home: scratchFolder(), embeddings: "none", env: {}, ...options });
  onTestFinished(() => cairn.close());
  return cairn;
}

/** A Cairn whose users' calls fail or never answer while `state.fault` says so. */
export function unreliable(real) {
  const state: { fault?: "down" | "hang" } = {};
  const down = new CairnError("closed", { kind: "unavailable", message: "It is down.", fix: "Wait." });
  const faults = { down: () => Promise.reject(down), hang: () => new Promise(() => {}) };
  const forUser = (id: string) => new Proxy(real.forUser(id), { get: (own, name) => faults[state.fault] ?? own[name] });
  return { cairn: { ...real, forUser }, state };
}

/** What an example prints, on a store of its own. */
export async function runExample(name: string, env: object = {}): Promise<string> {
  const options = { cwd: packageRoot, env: { CAIRN_HOME: scratchFolder(), CAIRN_EMBEDDINGS: "none", ...env } };
  return (await promisify(execFile)(process.execPath, [`examples/${name}.mjs`], options)).stdout;
}
