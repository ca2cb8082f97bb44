import { describe, expect, test } from "vitest";
import { compose } from "../../../src/features/skills/index.ts";

const block = (...lines: string[]): string =>
  ["# /// script", ...lines.map((line) => `# ${line}`), "# ///\n"].join("\n");
const scripts = (...bodies: string[]) => bodies.map((body, index) => ({ name: `s${index}`, body }));
const imported = async (body: string): Promise<string> => (await compose(scripts(body), "")).text;

describe("composing scripts", () => {
  test("puts scripts in order before the code, whose own guard stays", async () => {
    const code = 'if __name__ == "__main__":\n    print(a)';
    expect((await compose(scripts("a = 1\n", "a = 2"), `\n${code}\n\n`)).text).toBe(`a = 1\n\na = 2\n\n${code}\n`);
  });

  test.each([
    ['if __name__ == "__main__":\n    a()\n\n    b()\nc = 1', "pass\nc = 1"],
    ["if ('__main__'==__name__): a()\nc = 1", "pass\nc = 1"],
    ['if __name__ == "__main__" and ready:\n\ta()', "pass"],
    ['def f():\n    if __name__ == "__main__":\n        a()\n    return 1', "def f():\n    pass\n    return 1"],
    ['if __name__ == "__main__":\n    s = """\nx\n"""\n# aside\n    a()\nc = 1', "pass\nc = 1"],
    ['if __name__ == "__main__":\n    a()\nelse:\n    b()', "if False: pass\nelse:\n    b()"],
    ['if x:\n  a()\nelif __name__ == "__main__":\n  b()\nelse:\n  c()', "if x:\n  a()\nelif False: pass\nelse:\n  c()"],
    ['\uFEFF# coding: latin-1\r\nc = "é"\r\nif __name__ == "__main__":\r\n    a()\r\n', 'c = "é"\npass'],
  ])("takes the guard out of %j", async (body, expected) => {
    expect(await imported(body)).toBe(`${expected}\n`);
  });

  test.each([
    's = """\nif __name__ == "__main__":\n    a()\nfrom __future__ import annotations\n"""',
    'if __name__ != "__main__":\n    a()',
    'if __name__ == "__main__" or ready:\n    a()',
    "def broken(:",
  ])("leaves %j alone", async (body) => {
    expect(await imported(body)).toBe(`${body}\n`);
  });

  test("hides a block inside a string from uv, and keeps the string's value", async () => {
    const { text, dependencies } = await compose([], `s = r"""\n${block('dependencies = ["x"]')}"""`);
    expect(dependencies).toEqual([]);
    expect(text).toBe(`s = r"""\n""" r"""${block('dependencies = ["x"]')}"""\n`);
  });

  test("dedents code, but not its strings", async () => {
    const { text } = await compose([], '\n    if a:\n        s = f"""\n    {a}\n    b"""\n    print(s)\n  ');
    expect(text).toBe('if a:\n    s = f"""\n    {a}\n    b"""\nprint(s)\n');
  });

  test("hoists future imports, once each", async () => {
    const future = "from __future__ import annotations";
    const { text } = await compose(scripts("a = 1", `${future}\nb = 2`), `${future}; c = 3`);
    expect(text).toBe(`${future}\n\na = 1\n\nb = 2\n\npass; c = 3\n`);
  });

  test("merges every block into one, which reads back the same", async () => {
    const marked = 'b; python_version >= "3.9"';
    const composed = await compose(
      scripts(
        block('requires-python = ">=3.9"', `dependencies = ["c", '${marked}']`, "dropped = 1"),
        block('requires-python = "<4"', 'dependencies = ["c"]').replaceAll("\n", " \r\n"),
      ),
      `${block('dependencies = ["a"]', "[tool.uv]", "offline = true")}print(1)`,
    );
    expect(composed).toMatchObject({ dependencies: ["a", marked, "c"], requiresPython: ">=3.9,<4" });
    expect(composed.text).toBe(`${composed.block}\n\nprint(1)\n`);
    expect(composed.block).toContain("# offline = true");
    expect(composed.block).not.toContain("dropped");
    expect(await compose([], composed.text)).toEqual(composed);
  });

  test("assumes Python 3.12 only for a script's dependencies", async () => {
    const needs = block('dependencies = ["a"]');
    expect((await compose(scripts(needs), "1")).requiresPython).toBe(">=3.12");
    expect((await compose([], needs)).requiresPython).toBeUndefined();
    expect((await compose(scripts(block("dependencies = []")), "1")).text).toBe("1\n");
  });

  test.each([
    [block("dependencies = ["), "is not TOML"],
    [block('dependencies = "a"'), "not a list"],
    [block("requires-python = 3.12"), "not a string"],
    ["# /// script\n# dependencies = []\nx = 1\n# ///", "never closed"],
  ])("names the script whose block is bad: %j", async (body, problem) => {
    await expect(imported(body)).rejects.toThrow(new RegExp(`"s0" .*${problem}`));
  });
});
