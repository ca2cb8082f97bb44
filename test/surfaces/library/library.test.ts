import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { databases } from "../../support/databases.ts";
import { installCopy } from "../../support/install.ts";
import { localModelEnv, modelTest } from "../../support/models.ts";
import { actAs } from "../../support/owner.ts";
import { cairnJson, packageRoot } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

/** A project with the build and its runtime dependencies installed, and nothing else. */
function consumer() {
  const folder = scratchFolder();
  installCopy(join(folder, "node_modules/cairn-memory"));
  const node = (...args: string[]) =>
    spawnSync(process.execPath, args, {
      cwd: folder,
      env: { CAIRN_HOME: folder, CAIRN_EMBEDDINGS: "none" },
      encoding: "utf8",
      timeout: 25_000,
    });
  return { folder, node };
}

const PROGRAM = `
const listeners = () => [process, process.stdout, process.stderr].map((one) => one.eventNames().map(String)).join();
const before = listeners();
const { openCairn, CairnError } = await import("cairn-memory");
const codeOf = (call) => call.then(() => "ok", (error) => error instanceof CairnError && error.code);
const cairn = await openCairn({ db: process.argv[2], project: "work", client: "my-app" });
await cairn.remember({ facts: [{ about: "Mira", text: "Leads billing", type: undefined }] });
const found = (await cairn.recall({ query: "leads" })).results[0].text;
let exported = "";
await cairn.export({ format: "memory" }, { onOutput: (chunk) => (exported += chunk) });
const codes = [
  await codeOf(cairn.status()),
  await codeOf(cairn.recall({ qeury: "x" })),
  await codeOf(cairn.tokenCreate({ role: "reader" })),
  await codeOf(openCairn({ database: "x" })),
];
const late = codeOf(cairn.remember({ facts: [{ about: "Oskar", text: "Written while closing" }] }));
await Promise.all([cairn.close(), cairn.close()]);
codes.push(await late, await codeOf(cairn.status()));
console.log(JSON.stringify({ found, exported, codes, quiet: listeners() === before }));`;

describe.each(databases)("the library on $name", ({ createDatabase }) => {
  test("works from the installed package, silently, and lets the program end", async () => {
    const db = await createDatabase();
    const { folder, node } = consumer();
    const { status, stdout, stderr } = node(scratchFile("main.mjs", PROGRAM, folder), db);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(JSON.parse(stdout)).toEqual({
      found: expect.stringContaining("Leads billing"),
      exported: expect.stringContaining('"name":"Mira"'),
      codes: ["ok", "invalid_input", "forbidden", "bad_setting", "ok", "closed"],
      quiet: true,
    });
    const { changes } = await cairnJson(["history"], { db, project: "work" });
    expect(changes.map(({ writer }) => writer)).toEqual(["my-app", "my-app"]);
  });
});

const RIGHT = `
import { type Cairn, CairnError, openCairn, type RecallResult } from "cairn-memory";
const cairn: Cairn = await openCairn({ db: "a.db", role: "owner", log: console });
const written = await cairn.remember({ facts: [{ about: "Mira", text: "Leads billing" }] as const });
const change: string | undefined = written.change;
const page: RecallResult = await cairn.recall();
const kind: "fact" | "passage" | "entity" = page.results[0].kind;
await cairn.backup({ file: "b.db" }).catch((error: unknown) => error instanceof CairnError && error.fix.length);`;

const WRONG = [
  "cairn.ingest({});",
  "cairn.remember({ facts: [{ about: 5 }] });",
  'cairn.recall({ qeury: "x" });',
  'cairn.recall({ kinds: ["rumour"] });',
  'cairn.export({ format: "xlsx", file: "a.xlsx" });',
  "cairn.remind();",
  "written.change.length;",
  "page.results[0].nothing;",
  'openCairn({ role: "king" });',
];

test("the published types stand alone, accept right use and reject each wrong one", () => {
  const { folder, node } = consumer();
  scratchFile("use.mts", [RIGHT, ...WRONG].join("\n"), folder);
  const tsc = join(packageRoot, "node_modules/typescript/bin/tsc");
  const { stdout } = node(tsc, "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "use.mts");
  const faults = [...stdout.matchAll(/^(\S+?)\((\d+),\d+\): error/gm)].map(([, file, line]) => `${file}:${line}`);
  expect(faults, stdout).toEqual(WRONG.map((_, n) => `use.mts:${RIGHT.split("\n").length + n + 1}`));
});

test.each(databases)("runs the jobs that it queued, when asked, on $name", async ({ createDatabase }) => {
  const db = await createDatabase();
  const cairn = await actAs("agent", db);
  const text = JSON.stringify({ type: "entity", name: "Mira", entityType: "person", observations: ["Leads billing"] });
  const { job } = await cairn.call("import", { text });
  await cairn.runJobs({ signal: AbortSignal.abort() });
  await expect((await actAs("reader", db)).runJobs()).rejects.toMatchObject({ code: "forbidden" });
  expect((await cairn.call("status", { job })).job.state).toBe("queued");

  await cairn.runJobs();
  expect((await cairn.call("status", { job })).job.state).toBe("done");
  expect((await cairn.call("open", { names: ["Mira"] })).entities[0].facts).toMatchObject([{ text: "Leads billing" }]);
  await cairn.close();
  await expect(cairn.runJobs()).rejects.toMatchObject({ code: "closed" });
});

modelTest("recalls by meaning without changing the V8 flags of its user's process", () => {
  const { folder, node } = consumer();
  // The tag is a digest of V8's version and flags.
  const program = `
    import { cachedDataVersionTag } from "node:v8";
    const before = cachedDataVersionTag();
    const { openCairn } = await import("cairn-memory");
    const cairn = await openCairn({ db: "cairn.db", env: { ...process.env, ...${JSON.stringify(localModelEnv)} } });
    await cairn.remember({ facts: [{ about: "Mira", text: "Owns a puppy" }] });
    await cairn.index();
    const { results } = await cairn.recall({ query: "dog" });
    await cairn.close();
    console.log(results[0].text, cachedDataVersionTag() === before);`;
  expect(node(scratchFile("main.mjs", program, folder)).stdout).toBe("Owns a puppy true\n");
});
