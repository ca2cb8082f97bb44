import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { readFile, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { invalid } from "../../../base/errors.ts";
import { digest, quoted } from "../../../base/text.ts";
import { runProcess } from "./process.ts";
import type { Task } from "./task.ts";

/** A name, extras, versions and a marker. A URL or a path could be built, which runs its code. */
const FROM_INDEX = /^[a-z\d][\w.-]*\s*(\[[\w\s.,-]*\]\s*)?([(<>=!~][\w\s.,*+()<>=!~-]*)?(;[\w\s.,*+()<>=!~'"-]*)?$/i;
const ARCHIVE = /^[\w.-]*\.(whl|zip|tar|t[gbxl]z|gz|bz2|xz|lz|lzma|zst)(?![\w.-])/i;
/** uv would take anything else for a program to start. */
const VERSIONS = /^\s*[<>=!~][\d\s.,*<>=!~abrc]*$/;

export interface Installed {
  /** A virtual environment. */
  folder: string;
  /** The real path of the interpreter that it was made from. */
  interpreter: string;
}

function checkRequirements({ dependencies, requiresPython }: Task["file"]): void {
  const refused = dependencies.find((one) => !FROM_INDEX.test(one.trim()) || ARCHIVE.test(one.trim()));
  if (refused !== undefined) {
    throw invalid(
      `Nothing was run: the sandbox takes only packages from an index, and ${quoted(refused)} is not one.`,
      'Name a package, such as "httpx>=0.27". For a URL or a path, the owner can start Cairn with --run host.',
    );
  }
  if (requiresPython !== undefined && !VERSIONS.test(requiresPython)) {
    throw invalid(`Nothing was run: requires-python cannot be ${quoted(requiresPython)}.`, 'Write it like ">=3.12".');
  }
}

function installedAt(root: string): Installed | undefined {
  const note = join(root, "interpreter");
  const interpreter = existsSync(note) && readFileSync(note, "utf8");
  return interpreter ? { folder: join(root, "venv"), interpreter } : undefined;
}

/** uv may reach Python through links in the home folder, which the sandbox hides. Gives its real path. */
async function linkDirectly(folder: string): Promise<string> {
  const [python, config] = [join(folder, "bin/python"), join(folder, "pyvenv.cfg")];
  const interpreter = realpathSync(python);
  await rm(python);
  await symlink(interpreter, python);
  const text = await readFile(config, "utf8");
  const direct = text.replace(/^home = .*/m, () => `home = ${dirname(interpreter)}`);
  await writeFile(config, direct);
  return interpreter;
}

/**
 * The environment for a run's dependencies, or uv's exit code. This happens outside the sandbox, so only wheels are
 * unpacked, and nothing starts the environment's Python once they are in: it would run their `.pth` files.
 */
export async function install({ file, uv, settings, inherited, io }: Task): Promise<Installed | number> {
  checkRequirements(file);
  const { dependencies, requiresPython } = file;
  const parent = join(settings.home, "python");
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const root = join(realpathSync(parent), `env-${digest(JSON.stringify([requiresPython, dependencies]))}`);
  const ready = installedAt(root);
  if (ready && existsSync(ready.interpreter)) return ready;
  if (ready) await rm(root, { recursive: true, force: true });

  const draft = mkdtempSync(`${root}-`);
  try {
    const launch = { ...io, stdout: io.stderr, env: inherited, cwd: draft };
    const wanted = requiresPython ? [`--python=${requiresPython}`] : [];
    const made = await runProcess(uv, ["venv", "--quiet", "--no-project", "--relocatable", ...wanted, "venv"], launch);
    if (made !== 0) return made;
    const python = join(draft, "venv/bin/python");
    const interpreter = await linkDirectly(join(draft, "venv"));
    if (dependencies.length > 0) {
      const flags = ["--quiet", "--no-build", "--no-compile-bytecode", "--no-sources", `--python=${python}`];
      const code = await runProcess(uv, ["pip", "install", ...flags, "--", ...dependencies], launch);
      if (code !== 0) return code;
    }
    writeFileSync(join(draft, "interpreter"), interpreter);
    try {
      renameSync(draft, root);
    } catch (error) {
      // Another run was first, and its environment serves.
      if (!installedAt(root)) throw error;
    }
    return installedAt(root) as Installed;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** What Python needs to start. Not its whole prefix, which may be a folder such as ~/.local. */
export function foldersOf({ folder, interpreter }: Installed): string[] {
  const prefix = dirname(dirname(interpreter));
  return [folder, ...["bin", "lib", "lib64", "ssl", "share/zoneinfo"].map((part) => join(prefix, part))];
}
