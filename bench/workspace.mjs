import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { connect } from "./client.mjs";
import { inventGraph, toJsonl } from "./graph.mjs";

export const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const CAIRN = inPackage("dist/cairn.js");
const OFFICIAL = inPackage("node_modules/@modelcontextprotocol/server-memory/dist/index.js");

/** A scratch folder, the data that sections share, and the two servers, cut off from the user's settings. */
export class Workspace {
  #folder;
  #env;
  #datasets = new Map();
  #stores = new Map();

  constructor() {
    // The system's temporary folder may be held in memory, where a durable commit costs nothing.
    mkdirSync(inPackage(".cache"), { recursive: true });
    this.#folder = mkdtempSync(inPackage(".cache/bench-"));
    this.#env = { PATH: process.env.PATH, HOME: this.#folder, CAIRN_HOME: this.#folder, CAIRN_EMBEDDINGS: "none" };
  }

  path(name) {
    return join(this.#folder, name);
  }

  /** The graph with this many entities, and a JSONL file of it that nothing changes. */
  dataset(size) {
    if (!this.#datasets.has(size)) {
      const graph = inventGraph(size);
      const file = this.path(`graph-${size}.jsonl`);
      writeFileSync(file, toJsonl(graph), { flush: true });
      this.#datasets.set(size, { graph, file });
    }
    return this.#datasets.get(size);
  }

  /** That graph loaded for each server: `db` for Cairn and `file` for the official one. */
  async stores(size) {
    if (!this.#stores.has(size)) {
      const stores = { db: this.path(`cairn-${size}.db`), file: this.path(`official-${size}.jsonl`) };
      copyFileSync(this.dataset(size).file, stores.file);
      await this.runCairn("import", this.dataset(size).file, "--db", stores.db);
      this.#stores.set(size, stores);
    }
    return this.#stores.get(size);
  }

  startNative({ db }, env = {}) {
    return connect({ args: [CAIRN, "--db", db], env: { ...this.#env, ...env } });
  }

  startProfile({ db }, profile = "memory", env = {}) {
    return connect({ args: [CAIRN, "--db", db, "--profile", profile], env: { ...this.#env, ...env } });
  }

  startOfficial({ file }) {
    return connect({ args: [OFFICIAL], env: { ...this.#env, MEMORY_FILE_PATH: file } });
  }

  /** `cairn serve` on a free port. */
  async startHttp(...args) {
    const child = spawn(process.execPath, [CAIRN, "serve", "--port", "0", ...args], {
      env: this.#env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const ended = once(child, "close");
    const [line] = await Promise.race([once(child.stderr, "data"), ended]);
    const url = /"url":"([^"]+)"/.exec(line)?.[1];
    const close = () => child.kill() && ended;
    if (url) return { url, pid: child.pid, close };
    await close();
    throw new Error(`cairn serve did not start: ${line}`);
  }

  /** A link that signs the owner in to the server that is running on this database. */
  signInLink(db) {
    const args = [CAIRN, "console", "--db", db, "--as-owner", "--no-open"];
    return execFileSync(process.execPath, args, { env: this.#env, encoding: "utf8" }).trim();
  }

  /** Runs a command to its end, and gives its time and peak memory. */
  async runCairn(...args) {
    const preload = new URL("peak-on-exit.mjs", import.meta.url).href;
    const spawnedAt = performance.now();
    const child = spawn(process.execPath, ["--import", preload, CAIRN, ...args], {
      env: this.#env,
      stdio: ["ignore", "ignore", "pipe", "pipe"],
    });
    const [[code], stderr, peak] = await Promise.all([once(child, "close"), text(child.stderr), text(child.stdio[3])]);
    if (code !== 0) throw new Error(`cairn ${args.join(" ")} failed: ${stderr}`);
    return { ms: performance.now() - spawnedAt, megabytes: Number(peak) };
  }

  remove() {
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
