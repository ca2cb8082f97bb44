import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createProgram } from "../../../src/surfaces/cli/program.ts";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { linesOf } from "../../support/graph.ts";
import { cairn, cairnJson, packageRoot } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

const commands = "remember ingest recall open explore revise forget history undo status import export".split(" ");

describe("the command line", () => {
  test("splits labels at commas but not names, and takes an operation's own name as its command", async () => {
    const home = scratchFolder();
    await cairnJson(["remember", "Okafor, Mira", "Leads billing", "--tags", "work, money"], { home });
    const { entities } = await cairnJson(["open", "Okafor, Mira"], { home });
    expect(entities[0].tags.sort()).toEqual(["money", "work"]);
    expect(await cairnJson(["project_create", "work"], { home })).toEqual({ name: "work", created: true });
  });

  test("a repeated flag adds to a list, and replaces any other value", () => {
    const program = createProgram([]);
    program.parseOptions(
      "--toolsets cypher --toolsets skills,learning --secret-patterns A --secret-patterns B --db a --db b".split(" "),
    );
    expect(program.opts()).toEqual({ toolsets: "cypher,skills,learning", secretPatterns: "A,B", db: "b" });
  });

  test.each([
    [["recal", "tea", "--limit", "3"], 'Unknown command "recal".\nDid you mean recall?'],
    [["--projct=work"], 'Unknown flag "--projct".\nDid you mean --project?'],
    [["history", "--since", "yesterday"], "like 30m, 2h, 7d"],
  ])("names what is wrong in %j", async (args, message) => {
    expect(await cairn(args, { home: scratchFolder() })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });

  test("--help lists every command, gives each an example, and creates nothing", async () => {
    const home = scratchFolder();
    const overview = await cairn(["--help"], { home });
    expect(overview.code).toBe(0);

    for (const command of commands) {
      expect(overview.stdout).toMatch(new RegExp(`^\\s+${command}\\b`, "m"));
      const { code, stdout } = await cairn([command, "--help"], { home });
      expect(code, command).toBe(0);
      expect(stdout).toMatch(new RegExp(`Examples?:.*cairn ${command}`, "s"));
    }
    expect(readdirSync(home)).toEqual([]);
  });

  test("--help puts everyday commands first, and leaves out the console's, which still run", async () => {
    const { stdout } = await cairn(["--help"]);
    const groups = stdout.split("\n\n").filter((part) => /^\S.*:\n {2}[a-z_]+ {2}/.test(part));
    const namesIn = (group = "") => group.match(/(?<=^ {2})[a-z_]+/gm);
    expect(groups[0]).toMatch(/^Everyday:/);
    expect(namesIn(groups[0])).toEqual(expect.arrayContaining(["remember", "recall", "undo", "review"]));
    expect(namesIn(groups[1])).toEqual(expect.arrayContaining(["pin", "erase"]));
    expect(stdout).not.toContain("Commands:");

    for (const command of ["entities", "pulse", "topic_map", "skill_runs"]) {
      expect(groups.flatMap(namesIn)).not.toContain(command);
      expect((await cairn([command])).code, command).toBe(0);
    }
  });

  test("--version gives the package's version", async () => {
    const { version } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
    expect(await cairn(["--version"])).toMatchObject({ code: 0, stdout: expect.stringContaining(version) });
  });

  test.each([
    { args: ["recal", "tea"], code: 2, says: /recall/ },
    { args: ["recall", "tea", "--limt", "5"], code: 2, says: /--limit/ },
    { args: ["recall", "tea", "--limit", "many"], code: 2, says: /limit/ },
    { args: ["open"], code: 2, says: /name/i },
    { args: ["export", "--format", "papyrus"], code: 2, says: /memory/ },
    { args: ["--profile", "papyrus"], code: 2, says: /memory/ },
    { args: ["undo", "no-such-change"], code: 1, says: /no-such-change/ },
    { args: ["explore", "Nobody"], code: 1, says: /Nobody/ },
  ])("cairn $args exits with $code and explains on stderr", async ({ args, code, says }) => {
    const result = await cairn(args);

    expect(result).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(says) });
    expect(result.stderr).not.toMatch(/^\s+at /m);
  });
});

describe.each(databases)("the command line on $name", ({ createDatabase }) => {
  test("remembers, recalls, revises, forgets and undoes, in words a person can read", async () => {
    const db = await createDatabase();
    async function say(...args: string[]) {
      const { code, stdout, stderr } = await cairn(args, { db });
      expect(code, stderr).toBe(0);
      expect(stdout).toMatch(/^[^{].*\n$/s);
      expect(stdout).not.toMatch(/undefined|\[object/);
      return stdout;
    }

    await say("remember", "Mira", "Prefers tea");
    await say("remember", "Oskar", "--relation", "mentors", "--to", "Mira");
    await say("ingest", "notes", "--file", scratchFile("notes.txt", "The tea urn is in the cellar."));
    const recalled = await say("recall", "tea", "--limit", "5");
    expect(recalled).toContain("Prefers tea");
    expect(recalled).toContain("The tea urn is in the cellar.");

    await say("revise", "rename", "--name", "Mira", "--new-name", "Mirela");
    const before = await say("open", "Mirela", "Oskar");
    expect(before).toMatch(/mentors.*Mirela/);

    const forgotten = await say("forget", "--names", "Mirela");
    const [latest] = (await cairnJson(["history"], { db })).changes;
    expect(latest).toMatchObject({ operation: "forget", writer: "cli" });
    expect(forgotten).toContain(latest.id);
    await say("undo", latest.id);
    expect(await say("open", "Mirela", "Oskar")).toBe(before);
  });

  test("--input takes a tool's whole input from a file or stdin, and --json prints the tool's result", async () => {
    const db = await createDatabase();
    const input = (text: string) => JSON.stringify({ facts: [{ about: "Mira", text }] });
    await cairnJson(["remember", "--input", scratchFile("input.json", input("Prefers tea"))], { db });
    await cairnJson(["remember", "--input", "-"], { db, stdin: input("Cycles to work") });
    expect((await cairn(["remember", "--input", "-"], { db, stdin: "{broken" })).code).toBe(2);

    const server = await connect({ db });
    expect(await linesOf(server, "Mira")).toEqual(["Prefers tea", "Cycles to work"]);
    expect(await cairnJson(["open", "Mira"], { db })).toEqual(await server.call("open", { names: ["Mira"] }));
  });
});
