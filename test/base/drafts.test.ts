import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { withDraft } from "../../src/base/drafts.ts";
import { writeNewFile } from "../../src/base/new-file.ts";
import { packageRoot } from "../support/process.ts";
import { scratchFolder } from "../support/scratch.ts";

function leave(parent: string, name: string, file = "draft") {
  mkdirSync(join(parent, name));
  writeFileSync(join(parent, name, file), "text");
  return [join(parent, name, file), join(parent, name)];
}

test.skipIf(process.platform === "win32")("a draft goes with a process that is killed", async () => {
  const folder = scratchFolder();
  const contents = `
    import { writeNewFile } from "./src/base/new-file.ts";
    writeNewFile(process.argv[1], () => new Promise(() => setInterval(() => console.log("writing"), 10)));`;
  const [{ text }] = buildSync({
    stdin: { contents, resolveDir: packageRoot },
    bundle: true,
    platform: "node",
    write: false,
  }).outputFiles;
  const writer = spawn(process.execPath, ["-e", text, join(folder, "backup.db")]);
  onTestFinished(() => void writer.kill("SIGKILL"));
  await once(writer.stdout, "data");
  expect(readdirSync(folder)).toEqual([expect.stringContaining("backup.db.partial-")]);
  writer.kill("SIGKILL");
  await expect.poll(() => readdirSync(folder), { timeout: 20_000 }).toEqual([]);
});

test("the next file removes abandoned drafts beside it, and nothing else", async () => {
  const folder = scratchFolder();
  const own = await withDraft(join(folder, "a.db"), async (draft) => basename(dirname(draft)));
  const ended = spawn(process.execPath, ["-v"]);
  await once(ended, "exit");
  leave(folder, own.replace(`-${process.pid}-`, `-${ended.pid}-`));
  leave(folder, own);
  leave(folder, "new.db.partial-abcdef");
  for (const path of [...leave(folder, "old.db.partial-abcdef"), ...leave(folder, "my.partial-thesis", "chapter")])
    utimesSync(path, 1, 1);

  await writeNewFile(join(folder, "b.db"), async () => {});
  expect(readdirSync(folder).sort()).toEqual([own, "b.db", "my.partial-thesis", "new.db.partial-abcdef"]);
});
