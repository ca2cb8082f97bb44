import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { frame, readFrames } from "../../../src/features/transfer/remote/frames.ts";
import { chatGpt } from "../../support/chats.ts";
import { databases } from "../../support/databases.ts";
import { pdfOf } from "../../support/documents.ts";
import { cairn, cairnJson } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";
import { edit } from "../../support/vault.ts";

function write(root: string, files: Record<string, string | Buffer>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

describe.each(databases)("files through a server on $name", ({ createDatabase }) => {
  async function start() {
    const [db, home, TMPDIR] = [await createDatabase(), scratchFolder(), scratchFolder()];
    const server = await serve({ db, env: { TMPDIR } });
    const token = await server.token("owner", { user: "mira" });
    const laptop = { home, project: "work", env: { CAIRN_SERVER: server.url, CAIRN_TOKEN: token } };
    const run = (args: string[], stdin?: string) => cairnJson(args, { ...laptop, stdin });
    /** Sends frames as another client would, and gives the last that comes back. */
    async function send(operation: string, frames: Buffer[], secret = token) {
      const response = await fetch(`${server.url}/files/${operation}`, {
        method: "POST",
        headers: { authorization: `Bearer ${secret}`, "cairn-version": manifest.version },
        body: Buffer.concat(frames),
      });
      if (response.status !== 200) return response.json();
      let last: object;
      for await (const { head } of readFrames(response.body)) last = head;
      return last;
    }
    const copies = () => readdirSync(TMPDIR).filter((name) => name.startsWith("cairn-files"));
    return { db, home, server, laptop, run, send, copies };
  }
  const end = frame({ kind: "end" });

  test("a folder of every kind gives what it gives on a file, through edits, renames and moves", async () => {
    const { home, run, copies } = await start();
    const file = { home, db: join(scratchFolder(), "own.db"), project: "work" };
    async function both(...args: string[]) {
      const [{ change, ...there }, { change: own, ...here }] = await Promise.all([run(args), cairnJson(args, file)]);
      expect(there).toEqual(here);
      expect(Boolean(change)).toBe(Boolean(own));
      return there;
    }
    write(home, {
      "repo/.git/HEAD": "",
      "repo/.gitignore": "private.md\n",
      "repo/notes/private.md": "The safe's code is in the drawer.",
      "repo/notes/kiln.md": "# Kiln\n\nFire to cone 6.\n",
      "repo/notes/glaze ü.md": "Celadon needs reduction.\n",
      "repo/notes/manual.pdf": pdfOf([[["Wedge the clay first.", 72, 700]]]),
      "repo/notes/people.csv": "about,text\nMira,Prefers tea\n",
      "repo/notes/photo.png": "no picture",
      "repo/notes/conversations.json": JSON.stringify([chatGpt("c1", "Clay", [])]),
      "repo/notes/greet/SKILL.md": "---\nname: greet\ndescription: Says hello\n---\nSay hello.\n",
      "repo/notes/greet/scripts/hello.py": "print('hello')\n",
    });
    symlinkSync("kiln.md", join(home, "repo/notes/link.md"));
    expect(await both("import", "repo/notes", "--dry-run")).toMatchObject({ dryRun: true, added: { sources: 3 } });
    await both("import", "repo/notes");
    write(home, { "repo/notes/kiln.md": "# Kiln\n\nFire to cone 10.\n" });
    renameSync(join(home, "repo/notes/glaze ü.md"), join(home, "repo/notes/celadon.md"));
    rmSync(join(home, "repo/notes/manual.pdf"));
    expect(await both("import", "repo/notes")).toMatchObject({ added: { sources: 0 }, removed: { sources: 1 } });
    renameSync(join(home, "repo"), join(home, "moved"));
    expect(await both("import", "moved/notes")).toMatchObject({ added: { sources: 0 } });
    write(home, { "other/notes/kiln.md": "# Kiln\n\nFire to cone 10.\n" });
    expect(await both("import", "other/notes")).toMatchObject({ added: { sources: 1 } });
    expect(copies()).toEqual([]);
  });

  test("exports reach stdout, a file and a vault, whose edits come back", async () => {
    const { home, laptop, run } = await start();
    await run(["import", "-"], "about,text\nMira,Prefers tea\nOskar,Throws pots\n");
    const { stdout } = await cairn(["export", "--format", "csv"], laptop);
    expect(stdout).toContain("Prefers tea");
    expect((await cairn(["export", "out/facts.csv"], laptop)).stderr).toContain(`to ${join(home, "out/facts.csv")}.`);
    expect(readFileSync(join(home, "out/facts.csv"), "utf8")).toBe(stdout);
    expect(statSync(join(home, "out/facts.csv")).mode & 0o777).toBe(0o600);
    expect((await cairn(["export", "out/facts.csv"], laptop)).stderr).toContain(
      `${join(home, "out/facts.csv")} exists`,
    );

    const vault = join(home, "vault");
    const exportVault = async () =>
      expect(await cairn(["export", "--format", "markdown", "vault"], laptop)).toMatchObject({ code: 0 });
    await exportVault();
    edit(vault, "Mira.md", "Prefers tea", "Prefers coffee");
    expect(await run(["import", "vault"])).toMatchObject({ edited: { observations: 1 } });
    await run(["forget", "--names", "Oskar"]);
    await exportVault();
    expect(readdirSync(vault).sort()).toEqual([".cairn", "Mira.md"]);
    expect(readFileSync(join(vault, "Mira.md"), "utf8")).toContain("Prefers coffee");

    write(home, {
      "greet/SKILL.md": "---\nname: greet\ndescription: Says hello\n---\nSay hello.\n",
      "greet/hi.py": "print(1)\n",
    });
    await run(["import", "greet/SKILL.md"]);
    expect(await cairn(["export", "--format", "skills", "skills"], laptop)).toMatchObject({ code: 0 });
    expect(readFileSync(join(home, "skills/greet/hi.py"), "utf8")).toBe("print(1)\n");
    expect((await cairn(["export", "--format", "skills", "skills"], laptop)).stderr).toContain("already has greet");
  });

  test("another machine's folder at the same path takes nothing away, even from a store that was a file", async () => {
    const { db, home, run, send } = await start();
    write(home, { "notes/todo.md": "Buy clay for the spring market.\n\nCall Oskar.", "notes/kiln.md": "Cone 6." });
    await cairnJson(["import", "notes"], { db, home, project: "work" });
    const { result } = await send("import", [
      frame({ machine: `not-${hostname()}`, base: home, target: "notes", input: { project: "work" } }),
      frame({ kind: "file", path: "notes/todo.md" }, Buffer.from("Buy clay for the spring market.\n\nCall Ida.")),
      end,
    ]);
    expect(result.added.sources).toBe(1);
    expect(result.removed).toBeUndefined();
    rmSync(join(home, "notes/kiln.md"));
    expect(await run(["import", "notes"])).toMatchObject({
      added: { passages: 0 },
      known: { sources: 1 },
      removed: { sources: 1 },
    });
  });

  test("a caller reaches no file of the server's, and no more than its role allows", async () => {
    const { home, server, laptop, run, send, copies } = await start();
    write(home, { "facts.csv": "about,text\nMira,Prefers tea\n" });
    const [kept, fresh, machine] = [join(home, "facts.csv"), join(home, "new.db"), "laptop"];
    for (const [operation, file] of [
      ["import", kept],
      ["export", fresh],
      ["backup", fresh],
    ])
      expect(await send(operation, [frame({ machine, input: { file } }), end])).toMatchObject({
        error: { code: "forbidden" },
      });
    for (const frames of [
      [frame({ machine, target: "../new.db" }), end],
      [frame({ machine, target: "a.csv" }), frame({ kind: "file", path: "../a.csv" }), end],
      [frame({ machine, target: "a.csv" }), frame({ kind: "file", path: "a.csv" }, readFileSync(kept))],
    ])
      expect(await send("import", frames)).toMatchObject({ error: { code: "invalid_input" } });
    expect(existsSync(fresh)).toBe(false);

    await run(["import", "facts.csv"]);
    const refused = async (args: string[], token = laptop.env.CAIRN_TOKEN) =>
      (await cairn([...args, "--as-owner"], { ...laptop, env: { ...laptop.env, CAIRN_TOKEN: token } })).stderr;
    await cairn(["export", "work.jsonl", "--as-owner"], laptop);
    const agent = await server.token("agent", { user: "oskar" });
    for (const args of [["export"], ["import", "work.jsonl"], ["backup", "all.db"]])
      expect(await refused(args, agent)).toContain("only the owner may");
    expect(await refused(["import", "facts.csv"], await server.token("reader"))).toContain("needs the agent role");
    for (const args of [
      ["restore", "all.db"],
      ["copy", "--to", "all.db"],
      ["follow", "."],
    ])
      expect(await refused(args)).toContain("does not work through --server");

    await server.rest({ token: agent }).call("remember", { project: "me", facts: [{ about: "Oskar", text: "Naps" }] });
    expect(await refused(["backup", "all.db"])).toContain("other members' private projects");
    expect(readdirSync(home).filter((name) => name.startsWith("all.db"))).toEqual([]);
    expect(copies()).toEqual([]);
  });
});
