import { execFile, execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { expectMainJob } from "./support/main-job.ts";
import { expectedRuntime, haveModels, localModelEnv, modelTest } from "./support/models.ts";
import { cairnJson, packageRoot } from "./support/process.ts";
import { hasSandbox } from "./support/python.ts";
import { scratchFile, scratchFolder } from "./support/scratch.ts";

const MINUTES = 60_000;
const NODES = [
  { name: "the tests' own Node", node: process.execPath },
  { name: "Node 22", node: join(packageRoot, ".cache/protocol-tools/bin/node") },
  { name: "Node 24", node: join(packageRoot, ".cache/node-24/bin/node") },
];

/** Runs npm with a home of its own. It still reads the user's settings, which may name a registry. */
async function npm(args: string[], cwd: string, home: string) {
  const userconfig = process.env.npm_config_userconfig ?? join(homedir(), ".npmrc");
  const flags = ["--userconfig", userconfig, "--cache", join(packageRoot, ".cache/npm"), "--no-audit"];
  const { stdout } = await promisify(execFile)("npm", [...args, ...flags], {
    cwd,
    env: { ...process.env, HOME: home },
  });
  return stdout;
}

const filesIn = (folder: string) => readdirSync(folder, { recursive: true, encoding: "utf8" });
const megabytesIn = (folder: string) =>
  filesIn(folder).reduce((sum, path) => sum + lstatSync(join(folder, path)).size / 1e6, 0);

describe("the tarball, installed with scripts off and no network", () => {
  let project: string;
  const installed = (path = "") => join(project, "node_modules/cairn-memory", path);

  beforeAll(async () => {
    project = realpathSync(mkdtempSync(join(tmpdir(), "cairn-test-")));
    scratchFile("package.json", "{}", project);
    // The build is there already, and other tests are using it.
    const tarball = await npm(
      ["pack", "--silent", "--ignore-scripts", "--pack-destination", project],
      packageRoot,
      project,
    );
    await npm(["install", "--ignore-scripts", "--offline", `./${tarball.trim()}`], project, project);
  }, 5 * MINUTES);
  afterAll(() => rmSync(project, { recursive: true, force: true }));

  for (const { name, node } of NODES) {
    test.skipIf(!haveModels || !hasSandbox || !existsSync(node))(
      `does the main job on ${name}`,
      { timeout: 3 * MINUTES },
      () => expectMainJob({ node, bin: join(project, "node_modules/.bin/cairn"), importer: project }),
    );
  }

  modelTest("has a doctor that loads the model and reports", async () => {
    const { checks } = await cairnJson(["doctor"], { bin: installed("dist/cairn.js"), env: localModelEnv });
    expect(checks.find(({ name }) => name === "embeddings")).toMatchObject({
      status: "ok",
      detail: expect.stringContaining(`the ${expectedRuntime} runtime`),
    });
  });

  test("takes under 120 MB with its dependencies", () => {
    expect(megabytesIn(join(project, "node_modules"))).toBeLessThan(120);
  });

  test("holds the build and the manual, and cannot be published", () => {
    expect(readdirSync(installed()).sort()).toEqual([
      "CHANGELOG.md",
      "LICENSE",
      "README.md",
      "dist",
      "docs",
      "examples",
      "node_modules",
      "package.json",
    ]);
    expect(JSON.parse(readFileSync(installed("package.json"), "utf8")).private).toBe(true);
  });

  test("never tells anyone to fetch it by name, which anybody could register", () => {
    const byName =
      /\b(npx|bunx|dlx|(npm|pnpm|yarn|bun) +(i|install|add|exec|x))\b["', []+(-\S+[ ]+)*["']?cairn(-memory)?(?![\w./-])/;
    const texts = filesIn(installed()).filter((path) => /^(?!node_modules).*\.(md|js|ts)$/.test(path));
    expect(texts).toContain("README.md");
    expect(texts.filter((path) => byName.test(readFileSync(installed(path), "utf8")))).toEqual([]);
  });

  test("carries the licences of what is bundled, and not of the build tools", () => {
    const sections = readFileSync(installed("dist/THIRD-PARTY-NOTICES.txt"), "utf8").split(/^={80}\n/m);
    const of = (name: string) => sections.find((section) => section.startsWith(`${name} `));
    for (const name of ["zod", "kysely", "pg", "pg-types", "onnxruntime-node", "onnxruntime-web"])
      expect(of(name)).toMatch(/Copyright/i);
    expect(of("vitest")).toBeUndefined();
  });
});

// A global install is the hard case: its flags reach the npm that prepares the clone.
test("a git URL installs globally, built from nothing but the repository", { timeout: 10 * MINUTES }, async () => {
  const [repository, prefix] = [join(scratchFolder(), "cairn.git"), scratchFolder()];
  const env = { PATH: process.env.PATH, HOME: prefix };
  const git = (...args: string[]) => execFileSync("git", args, { cwd: packageRoot, env });
  const snapshot = [
    "--git-dir",
    repository,
    "--work-tree",
    packageRoot,
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
  ];
  git("init", "--quiet", "--bare", repository);
  git(...snapshot, "add", "--all");
  git(...snapshot, "commit", "--quiet", "--message", "The working tree");

  const url = `git+${pathToFileURL(repository)}`;
  await npm(
    ["install", "--global", "--prefix", prefix, "--prefer-offline", "--no-ignore-scripts", url],
    prefix,
    prefix,
  );

  const cairn = (...args: string[]) =>
    execFileSync(join(prefix, "bin/cairn"), args, {
      env: { ...env, CAIRN_HOME: prefix, CAIRN_EMBEDDINGS: "none" },
      encoding: "utf8",
    });
  cairn("remember", "Mira", "Leads the billing team");
  expect(cairn("recall", "who leads billing")).toContain("Leads the billing team");
  const build = (root: string) =>
    filesIn(join(root, "dist"))
      .map((path) => path.replace(/-[\w-]{8}\./, "."))
      .sort();
  expect(build(join(prefix, "lib/node_modules/cairn-memory"))).toEqual(build(packageRoot));
});
