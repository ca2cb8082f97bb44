import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { CommanderError } from "commander";
import { describe, expect, test } from "vitest";
import { referencePages } from "../scripts/reference/index.ts";
import { commandsIn, examplesOf, wholeProgram } from "../scripts/reference/program.ts";
import { profiles } from "../src/catalog.ts";
import { anchorsOf, blocksOf, filesIn, linksOf, pages, read, spansOf } from "./support/manual.ts";
import { packageRoot } from "./support/process.ts";

const source = filesIn("src", ".ts").map(read).join("\n");

describe("the reference", () => {
  test("is what `npm run docs` writes", () => {
    const written = referencePages(packageRoot);
    const names = new Set([
      ...Object.keys(written).map((name) => `docs/reference/${name}`),
      ...filesIn("docs/reference", ""),
    ]);
    const stale = [...names].filter(
      (path) => !existsSync(join(packageRoot, path)) || read(path) !== written[path.replace("docs/reference/", "")],
    );
    expect(stale, "The reference is stale. Run: npm run docs").toEqual([]);
  });

  test("has every error code that the source spells out", () => {
    const codes = [...source.matchAll(/new CairnError\(\s*"(\w+)"/g)].map(([, code]) => code);
    expect(codes).toContain("undo_blocked");
    expect(spansOf(read("docs/reference/errors.md"))).toEqual(expect.arrayContaining(codes));
  });
});

describe("links", () => {
  const resolves = (from: string, link: string) => {
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(from), file) : from;
    return existsSync(join(packageRoot, path)) && (!anchor || anchorsOf(read(path)).includes(anchor));
  };

  test("lead to a file, and to a heading in it", () => {
    expect([resolves("README.md", "docs/tools.md#limits"), resolves("README.md", "#nowhere")]).toEqual([true, false]);
    const broken = pages.flatMap((page) =>
      linksOf(read(page)).flatMap((link) => (resolves(page, link) ? [] : `${page}: ${link}`)),
    );
    expect(broken).toEqual([]);
  });

  test("in the code name pages that exist", () => {
    const named = [...source.matchAll(/(?<![\w/.-])docs\/[\w/-]+\.md(#[\w-]+)?/g)].map(([link]) => link);
    expect(named.filter((link) => !resolves("README.md", link))).toEqual([]);
  });

  test("list every page once: a profile's under Moving, and the others in the README", () => {
    const moving = Object.keys(profiles).map((name) => `${name}.md`);
    expect(linksOf(read("docs/moving/README.md"))).toEqual(expect.arrayContaining(moving));
    const listed = [
      ...linksOf(read("README.md").split("## Manual")[1]),
      ...moving.map((name) => `docs/moving/${name}`),
    ];
    expect(listed.filter((path) => path.endsWith(".md")).sort()).toEqual(pages.slice(1).sort());
  });
});

describe("commands", () => {
  const program = wholeProgram();
  const commands = [program, ...commandsIn(program).values()];
  const examples = commands.flatMap(examplesOf);
  const silent = { writeOut() {}, writeErr() {} };
  for (const command of commands) command.configureOutput(silent).action(() => {});

  /** The arguments of each `cairn` in a line of shell. */
  function callsIn(line: string): string[][] {
    const calls: string[][] = [[]];
    for (const word of line.match(/(?:"(?:\\.|[^"])*"|'[^']*'|\$\(.*?\)|[^\s"'])+/g) ?? []) {
      if (word.startsWith("#")) break;
      if (/^(\||&&|;|2?>.*|<.*)$/.test(word)) calls.push([]);
      else calls.at(-1).push(word.replace(/^(["'])(.*)\1$/s, "$2"));
    }
    return calls.flatMap((words) => {
      const [name, ...args] = words.slice(words.findIndex((word) => !/^(\$$|[A-Z_]+=)/.test(word)));
      if (name === "node" && args[0]?.endsWith("cairn.js")) return [args.slice(1)];
      return name === "cairn" ? [args] : [];
    });
  }

  /** What the real command line says against these arguments, if anything. Prose may stop short of a whole command. */
  function faultIn(args: string[], whole: boolean): string | undefined {
    try {
      program.parse(args, { from: "user" });
    } catch (error) {
      if (!(error instanceof CommanderError)) throw error;
      return error.exitCode === 0 || (!whole && /missing/i.test(error.code)) ? undefined : error.message;
    }
    const [first] = program.args;
    const known = first === undefined || program.commands.some((command) => command.name() === first);
    return known ? undefined : `unknown command ${first}`;
  }

  const faultsIn = (lines: string[], whole = true) =>
    lines.flatMap((line) => callsIn(line).flatMap((args) => faultIn(args, whole)?.concat(` in: ${line}`) ?? []));

  test("that are wrong are noticed", () => {
    const wrong = ["cairn recal tea", "A=1 cairn recall --limt 3", "ls | cairn token burn", "cairn policy open now"];
    expect(wrong.filter((line) => faultsIn([line]).length !== 1)).toEqual([]);
  });

  test("in the help parse", () => {
    expect(examples).toContain('cairn recall "who leads billing"');
    expect(faultsIn(examples)).toEqual([]);
  });

  test("in the pages parse", () => {
    // The reference's come from the help, and the guide's one command exists only once the guide is followed.
    const written = pages.filter((page) => !/reference\/|adding-an-operation/.test(page)).map(read);
    const lines = written
      .flatMap((text) => blocksOf(text, "sh", "console"))
      .flatMap((block) => block.replaceAll("\\\n", " ").split("\n"));
    // Brackets mark what is optional.
    const spans = written.flatMap(spansOf).map((span) => span.replace(/[[\]]/g, ""));
    expect([...faultsIn(lines), ...faultsIn(spans, false)]).toEqual([]);
  });
});

test("the messages that Troubleshooting quotes are the product's", () => {
  const messages = [...read("docs/troubleshooting.md").matchAll(/^\| `([^`]+)` +\|/gm)].map(([, message]) => message);
  expect(messages.length).toBeGreaterThan(20);
  const said = (message: string) => message.split("…").every((part) => source.includes(part.trim()));
  expect(messages.filter((message) => !said(message))).toEqual([]);
});
