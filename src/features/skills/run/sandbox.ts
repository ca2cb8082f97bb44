import { existsSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
// The library's manager would also start proxies, and let every run write to folders that they share.
import { getApplySeccompBinaryPath } from "@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js";
import {
  cleanupBwrapMountPoints,
  wrapCommandWithSandboxLinux,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js";
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { quote } from "@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js";
import { CairnError } from "../../../base/errors.ts";
import { distinct } from "../../../base/lists.ts";
import { isPostgresUrl } from "../../../base/paths.ts";
import { foldersOf, type Installed, install } from "./install.ts";
import { kernelLimits, supervisor } from "./limits.ts";
import { type Launch, runProcess } from "./process.ts";
import { findProgram } from "./programs.ts";
import { PYTHON_DEFAULTS, type Task } from "./task.ts";
import { harmlessVariables } from "./variables.ts";

/** Where people and services keep their files. */
const PRIVATE = "/home /root /Users /Volumes /mnt /media /srv /tmp /var/tmp /var/lib /run/user /run/secrets".split(" ");

/**
 * Reads the variables from stdin, leaves a mark, and becomes the script. On the command line they would be seen by
 * other users, and in the launcher's environment one such as LD_PRELOAD would take effect outside the sandbox.
 */
const STARTER = `import os, sys
pairs = sys.stdin.buffer.read().split(b"\\0")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.write(1, b">")
os.execve(sys.argv[1], sys.argv[1:], dict(pair.split(b"=", 1) for pair in pairs))`;

function noSandbox(cause: string, fix: string): CairnError {
  return new CairnError("no_sandbox", {
    kind: "forbidden",
    message: `Nothing was run: ${cause}`,
    fix: `${fix} Or the owner can start Cairn with --run host (CAIRN_RUN=host), which runs scripts with all the rights of its user.`,
  });
}

/** Bubblewrap's path. macOS has its sandbox built in. */
function requireSandbox(env: NodeJS.ProcessEnv): string | undefined {
  if (process.platform === "darwin") return undefined;
  if (process.platform !== "linux") throw noSandbox("Cairn has no sandbox on this system.", "On Windows, use WSL 2.");
  const bwrap = findProgram("bwrap", env);
  if (bwrap) return bwrap;
  throw noSandbox(
    "the sandbox needs bubblewrap, and bwrap is not on this server's PATH.",
    "Install it, as with `apt install bubblewrap`.",
  );
}

const real = (paths: string[]): string[] => distinct(paths.filter(existsSync).map((path) => realpathSync(path)));

function hiddenPaths({ settings: { home, db }, inherited }: Task, more: readonly string[]): string[] {
  const database = isPostgresUrl(db)
    ? []
    : real([db]).flatMap((file) => ["", "-wal", "-shm", "-journal"].map((suffix) => file + suffix));
  const users = [homedir(), inherited.HOME ?? "", tmpdir(), process.cwd()];
  return real([...PRIVATE, ...users, home, ...database, ...more]).filter((path) => path !== "/");
}

/** Python, started so that it becomes the script in `scratch`. */
function starterFor({ folder, interpreter }: Installed, scratch: string, { settings }: Task): string {
  const starter = kernelLimits(settings) + STARTER;
  return `exec ${quote([interpreter, "-I", "-S", "-c", starter, join(folder, "bin/python"), join(scratch, "run.py")])}`;
}

interface SandboxedCommand {
  command: string;
  offline: boolean;
  scratch: string;
  hidden: string[];
  shown: string[];
}

function confine({ command, offline, scratch, hidden, shown }: SandboxedCommand, bwrapPath?: string): Promise<string> {
  const applyPath = bwrapPath && getApplySeccompBinaryPath();
  // Without it the library would go on, and leave the machine's Unix sockets open.
  if (applyPath === null) throw noSandbox("the sandbox's helper is missing.", "Reinstall Cairn, on x64 or arm64.");
  const visible = real([...shown, scratch, applyPath ?? ""]);
  const rules = {
    command,
    binShell: "/bin/sh",
    needsNetworkRestriction: offline,
    readConfig: { denyOnly: hidden, allowWithinDeny: visible },
    writeConfig: { allowOnly: [scratch, "/dev/null", "/dev/stdout", "/dev/stderr"], denyWithinAllow: [] },
  };
  if (!bwrapPath) return Promise.resolve(wrapCommandWithSandboxMacOS(rules));
  const seccompConfig = { applyPath: realpathSync(applyPath as string) };
  // The library would search the working folder for files to protect, but all of that is hidden.
  return wrapCommandWithSandboxLinux({ ...rules, bwrapPath, seccompConfig, ripgrepConfig: { command: "true" } });
}

const makeScratch = (): string => realpathSync(mkdtempSync(join(tmpdir(), "cairn-run-")));

/** Runs it in its scratch folder, and gives the exit code. */
async function runConfined(wanted: SandboxedCommand, bwrap: string | undefined, launch: Launch): Promise<number> {
  const command = await confine(wanted, bwrap);
  return runProcess("/bin/sh", ["-c", command], { ...launch, cwd: wanted.scratch }).finally(cleanupBwrapMountPoints);
}

function didNotStart(): CairnError {
  return noSandbox(
    "the sandbox did not start.",
    "It needs user namespaces, which many containers and some distributions turn off.",
  );
}

/** Fails as a run would, if no command can be confined here. */
export async function trySandbox(env: NodeJS.ProcessEnv): Promise<void> {
  const bwrap = requireSandbox(env);
  const scratch = makeScratch();
  try {
    const nothing = { command: "exit 0", offline: true, scratch, hidden: real(PRIVATE), shown: [] };
    const unheard = { push(): void {} };
    const launch = { stdout: unheard, stderr: unheard, signal: AbortSignal.timeout(30_000), env: { PATH: env.PATH } };
    if ((await runConfined(nothing, bwrap, launch)) !== 0) throw didNotStart();
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** `alsoHidden` is for files of Cairn's that may be outside its folder. */
export async function runInSandbox(task: Task, alsoHidden: readonly string[]): Promise<number> {
  const { inherited, variables, io } = task;
  const bwrap = requireSandbox(inherited);
  const python = await install(task);
  if (typeof python === "number") {
    const hint = "The sandbox installs ready-made wheels only. A package that must be built needs --run host.\n";
    io.stderr.push(Buffer.from(hint));
    return python;
  }
  const scratch = makeScratch();
  try {
    writeFileSync(join(scratch, "run.py"), task.file.text);
    const [command, offline] = [starterFor(python, scratch, task), task.settings.runNetwork === "off"];
    const [hidden, shown] = [hiddenPaths(task, alsoHidden), [...foldersOf(python), inherited.SSL_CERT_FILE ?? ""]];
    const PATH = [join(python.folder, "bin"), inherited.PATH].join(delimiter);
    const own = { PATH, HOME: scratch, TMPDIR: scratch, VIRTUAL_ENV: python.folder };
    const env = { ...PYTHON_DEFAULTS, ...harmlessVariables(inherited), ...own, ...variables };
    const input = Object.entries(env).map(([name, value]) => `${name}=${value}`);

    let started = false;
    const stdout = {
      push(chunk: Buffer): void {
        io.stdout.push(started ? chunk : chunk.subarray(1));
        started = true;
      },
    };
    const supervise = supervisor(task.settings, scratch);
    const launch = { ...io, stdout, supervise, input: input.join("\0"), env: { PATH: inherited.PATH } };
    const code = await runConfined({ command, offline, scratch, hidden, shown }, bwrap, launch);
    if (started) return code;
    throw didNotStart();
  } finally {
    // A script may leave a folder that cannot be entered, which is no reason to lose its result.
    await rm(scratch, { recursive: true, force: true }).catch(() => {});
  }
}
