import fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { json } from "../../../src/surfaces/setup/files/json.ts";
import { toml } from "../../../src/surfaces/setup/files/toml.ts";

const ENTRY = { command: `C:\\it's "here"\\node.exe`, args: ["é", "\x7f"], env: { "A B": "1" } };

/** Whether every character of `before` is still there, in order. */
function survives(before: string, after: string) {
  let at = 0;
  for (const character of after) if (before.startsWith(character, at)) at += character.length;
  return at === before.length;
}

describe("JSON", () => {
  test.each([
    "{}",
    '{"servers":{"a":{"command":"x"}},"n":1.50}',
    '{\n\t"servers": {\n\t\t"a": { "command": "x" } // mine\n\t}\n}\n',
    '{\r\n    // top\r\n    "servers": {\r\n        "a": {},\r\n        /* b, */\r\n    },\r\n}',
    '{\n  "servers": {\n    // none yet\n  }\n}',
    '{ "servers": { "a": 1 // , }\n} }',
    '{"servers": {"a": 1}, "servers": {"b": 2}}',
    '{\r  "servers": {\r    "a": 1\r  }\r}',
  ])("adding to %j loses no byte, and removing gives it back", (text) => {
    const before = json.parse(text);
    const added = json.set(text, ["servers", "cairn"], ENTRY);
    expect(json.parse(added)).toEqual({ ...before, servers: { ...before.servers, cairn: ENTRY } });
    expect(survives(text, added)).toBe(true);
    if (text.includes("\r")) expect(added).not.toMatch(/[^\r]\n/);
    expect(json.remove(added, before.servers ? ["servers", "cairn"] : ["servers"])).toBe(text);
  });

  test("any item can be removed from any layout, and the comments stay", () => {
    const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " // c,\n", "/* c, */");
    const layout = fc.array(fc.tuple(gap, gap), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(layout, fc.boolean(), gap, fc.nat(), (gaps, trailing, end, pick) => {
        const text = `[${gaps.map(([a, b], index) => `${a}${index}${b}`).join(",")}${trailing ? "," : ""}${end}]`;
        const items = gaps.map((_, index) => index);
        const less = json.remove(text, [pick % items.length]);
        expect(json.parse(less)).toEqual(items.toSpliced(pick % items.length, 1));
        expect(less.match(/c,/g)).toEqual(text.match(/c,/g));
        expect(json.parse(json.set(text, [items.length], "new"))).toEqual([...items, "new"]);
      }),
      { numRuns: 1000 },
    );
  });
});

describe("TOML", () => {
  test.each([
    "",
    'model = "x"',
    "# only a comment\n",
    '[mcp_servers.a]\r\ncommand = "x" # mine\r\n\r\n[other]\r\nn = 0x10\r\n',
    'notes = """\n[mcp_servers.cairn]\ncommand = "not really"\n"""\n',
    'mcp_servers = { a = { command = "x" } } # inline\n',
    "mcp_servers = {}\n",
    'mcp_servers.a.command = "x"\n\n[other]\nb = 1\n',
    '[mcp_servers]\n  a = { command = "x" }\n  "b.c".command = \'y\'\n[[list]]\nn = 1\n',
    "[mcp_servers]\n\n\n",
  ])("adding to %j loses no byte, and removing gives it back", (text) => {
    const before = parseToml(text);
    const added = toml.set(text, ["mcp_servers", "cairn"], ENTRY);
    expect(parseToml(added)).toEqual({ ...before, mcp_servers: { ...before.mcp_servers, cairn: ENTRY } });
    expect(survives(text, added)).toBe(true);
    if (text.includes("\r")) expect(added).not.toMatch(/[^\r]\n/);
    expect(toml.remove(added, ["mcp_servers", "cairn"])).toBe(text);
  });

  test.each([
    '[s.old]\ncommand = "x"\n[s.b]\nn = 1\n[s.old.env]\nA = "1"\n',
    's.old.command = "x"\ns.b.n = 1\ns.old.env.A = "1"\n',
    '[s]\nold = { command = "x", env = { A = "1" } }\nb.n = 1\n',
    's = { old.command = "x", b.n = 1, old.env.A = "1" }\n',
  ])("an entry written as %j can be edited and removed", (text) => {
    const edited = toml.set(
      toml.set(toml.set(text, ["s", "old", "command"], "y"), ["s", "old", "args"], ["z"]),
      ["s", "old", "env", "B"],
      "2",
    );
    expect(parseToml(edited).s).toEqual({ old: { command: "y", args: ["z"], env: { A: "1", B: "2" } }, b: { n: 1 } });
    expect(parseToml(toml.remove(edited, ["s", "old"])).s).toEqual({ b: { n: 1 } });
  });
});
