import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statfsSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { App } from "../../../src/app.ts";
import { plainLog } from "../../../src/base/log.ts";
import { operations } from "../../../src/catalog.ts";
import { addLinks, addNodes, editNode, execute, Keyring, setVariables } from "../../../src/features/skills/index.ts";
import { listRuns } from "../../../src/features/skills/run/log.ts";
import { Output } from "../../../src/features/skills/run/output.ts";
import { findProgram } from "../../../src/features/skills/run/programs.ts";
import { findOp, graphFor } from "../../../src/ops/invoke.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { hasSandbox, hasUv, pythonEnv } from "../../support/python.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";

const agent = { client: "test", connection: "test", role: "agent", user: "mira" };
const TMPFS = 0x01021994;
const TOKEN = "tok-5f1c9a7e-never-shown";
const needs = (...dependencies: string[]) => `# /// script\n# dependencies = ${JSON.stringify(dependencies)}\n# ///\n`;

async function open(flags = {}, variables = {}) {
  const home = scratchFolder();
  const env = { ...pythonEnv, HOME: home, ...variables };
  const app = await App.open(loadSettings({ home, embeddings: "none", ...flags }, env), env, plainLog("silent"));
  onTestFinished(() => app.close());
  const { runtime } = app;
  const graph = graphFor(runtime, agent, "test");
  const key = new Keyring(runtime);
  const add = async (kind, name, body, values = {}) => {
    const { node } = await graph.write(async (tx) => {
      const [node] = await addNodes(tx, [{ kind, name, description: name, ...body }]);
      if (kind === "ENV") await setVariables(tx, node, values, { key });
      return { node };
    });
    return node;
  };
  return {
    home,
    graph,
    script: (name, body) => add("SCRIPT", name, { body, signature: "f()" }),
    env: (name, values) => add("ENV", name, {}, values),
    link: (from, to) => graph.write((tx) => addLinks(tx, [{ from, to, type: "CONTAINS" }])),
    call: (name, input, role = "agent") => app.call(findOp(operations, name), input, { caller: { ...agent, role } }),
    /** `call` may hold a key and a signal. */
    async run(code, more = {}, caller = {}, options = {}, call = {}) {
      const run = (_, context) => execute(context, { code, ...more }, options);
      const op = { ...findOp(operations, "skill_run"), run };
      return (await app.call(op, { code }, { caller: { ...agent, ...caller }, ...call })).result;
    },
    runs: () => graph.read((view) => listRuns(view)),
  };
}

const failure = (run: Promise<unknown>) => run.then(expect.unreachable, (error) => error);

async function loopback(answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

test("a secret is redacted across chunks and before the cut, which divides no character", () => {
  const output = new Output([TOKEN], 18);
  for (const byte of Buffer.from(`ab ${TOKEN} ééé${TOKEN}`)) output.push(Buffer.of(byte));
  expect(output.end()).toMatch(/^ab <REDACTED> éé\n\[Output truncated: 58 bytes/);
  const cut = new Output([TOKEN], 6);
  cut.push(Buffer.from(`ab ${TOKEN}`));
  expect(cut.end()).toMatch(/^ab <RE\n/);
});

test("a refusal says the way round", async () => {
  const cairn = await open({}, { PATH: scratchFolder() });
  expect((await failure(cairn.run("print(1)"))).text).toMatch(/uv.*\n.*Install uv/);
  expect((await failure(cairn.run("print(1)", {}, { remote: true }))).text).toMatch(/over HTTP.*\n.*--run sandbox/);
  expect((await failure((await open({ run: "off" })).run("print(1)"))).code).toBe("run_off");
  expect((await failure(cairn.run("print(1)", {}, { role: "reader" }))).code).toBe("forbidden");
  expect((await failure(cairn.run(" \n"))).message).toMatch(/blank/);
  expect((await failure(cairn.run("1", { timeout: 0 }))).message).toMatch(/at least 1/);
  await cairn.script("fetch", "x = 1");
  expect((await failure(cairn.run("1", { imports: ["fetc"] }))).fix).toBe('Did you mean "fetch"?');
  expect((await failure(cairn.run("1", { envs: ["fetch"] }))).code).toBe("unknown_node");
  await cairn.call("policy", { name: "readonly" }, "owner");
  for (const role of ["agent", "owner"])
    expect((await failure(cairn.run("print(1)", {}, { role }))).code).toBe("policy_readonly");
  await cairn.call("policy", { name: "gated" }, "owner");
  expect((await failure(cairn.run("1", { imports: ["fetc"] }))).fix).toBe('Did you mean "fetch"?');
});

describe.skipIf(!hasUv).each(databases)("the run log on $name", ({ createDatabase }) => {
  test("has the versions that ran, the ending and the caller", async () => {
    const cairn = await open({ db: await createDatabase(), run: "host" });
    expect((await cairn.run("pass")).exitCode).toBe(0);
    const node = await cairn.script("code", "CODE = 3");
    await cairn.run("raise SystemExit(CODE)", { imports: ["code"] });
    const { change } = await cairn.graph.write(async (tx) => ({
      node: await editNode(tx, node, { body: "CODE = 4" }),
    }));
    await cairn.run("raise SystemExit(CODE)", { imports: ["code"] });

    const runs = await cairn.graph.read((view) => listRuns(view, { entityIds: [node.entity.id] }));
    expect(runs).toMatchObject([
      { user: "mira", mode: "host", status: "exited", exitCode: 4, scripts: [{ name: "code", version: change }] },
      { exitCode: 3, scripts: [{ name: "code" }] },
    ]);
    expect(runs[1].scripts[0].version).not.toBe(change);
    expect(await cairn.graph.read((view) => listRuns(view))).toHaveLength(3);
  });
});

describe.for([
  { run: "host", able: hasUv },
  { run: "sandbox", able: hasSandbox },
])("a run in $run mode", ({ run, able }) => {
  const check = test.skipIf(!able);

  check("gets exact values in the contract's order, and none of the server's credentials", async () => {
    const credentials = {
      NEO4J_PASSWORD: "leak-1",
      OPENAI_API_KEY: "leak-2",
      CAIRN_TOKEN: "leak-3",
      PGPASSWORD: "leak-4",
      MY_STORE: "postgres://me:leak-5@db/x",
      COPY: "leak-2",
    };
    const cairn = await open({ run }, { ...credentials, TZ: "UTC" });
    const exact = ' "quoted"\nsecond $HOME #line \\ é ';
    const script = await cairn.script("show", "import json, os");
    await cairn.link(script, await cairn.env("first", { A: "first", B: "first", C: "first", OLD_TOKEN: TOKEN }));
    await cairn.link(script, await cairn.env("second", { B: "second", C: "second", "odd.name": exact }));
    await cairn.env("named", { C: "named", OLD_TOKEN: "replaced-value" });
    const code = `print(json.dumps({**os.environ, "typed": "${TOKEN}"}))`;
    const { stdout, stderr } = await cairn.run(code, { imports: ["show"], envs: ["named", "first"] });
    expect(stderr).toBe("");
    const seen = { A: "first", B: "second", C: "named", "odd.name": exact, TZ: "UTC", typed: "<REDACTED>" };
    expect(JSON.parse(stdout)).toMatchObject(seen);
    expect(stdout).not.toContain("leak-");
  });

  check("input is at its end, and 50 MB of output is capped and marked", async () => {
    const cairn = await open({ run });
    const result = await cairn.run('print("x" * 50_000_000)\ninput()');
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("EOFError") });
    expect(result.stdout).toMatch(/^x{32768}\n\[Output truncated: 50000001 bytes/);
  });

  check("a timeout kills the children and shows the output so far", async () => {
    let [connected, closed] = [0, 0];
    const port = await loopback((request) => {
      connected++;
      request.socket.on("close", () => closed++);
    });
    const cairn = await open({ run, runNetwork: "on" });
    const child = `import urllib.request as u; u.urlopen('http://127.0.0.1:${port}', timeout=50)`;
    const code = `import subprocess, sys, time
print("so far")
for alone in (False, True): subprocess.Popen([sys.executable, "-c", "${child}"], start_new_session=alone)
while True: time.sleep(1)`;
    // A slow machine gets longer, until both children had started before the end.
    let error: { code: string; message: string };
    for (let timeout = 1; ; timeout *= 2) {
      const before = connected;
      error = await failure(cairn.run(code, { timeout }));
      if (connected - before >= 2 || error.code !== "run_timeout") break;
    }
    expect(error).toMatchObject({ code: "run_timeout", message: expect.stringContaining("stdout so far:\nso far") });
    await expect.poll(() => connected - closed).toBe(0);
    expect((await cairn.graph.read((view) => listRuns(view)))[0].status).toBe("timeout");
  });

  check("joins scripts with different PyPI dependencies, and redacts a secret printed in pieces", async () => {
    const heard = [];
    const port = await loopback((request, response) => {
      heard.push(request.headers.authorization);
      response.end(`token = "${request.headers.authorization}"`);
    });
    const cairn = await open({ run, runNetwork: "on" });
    const get = `urllib3.request("GET", "http://127.0.0.1:${port}", headers={"Authorization": os.environ["API_KEY"]})`;
    const script = await cairn.script("get", `${needs("urllib3==2.2.3")}import os, urllib3\ndef get(): return ${get}`);
    await cairn.script("parse", `${needs("tomlkit==0.13.2")}from tomlkit import parse`);
    await cairn.link(script, await cairn.env("api", { API_KEY: TOKEN }));
    const code = `import time\nfor letter in parse(get().data)["token"]: print(letter, end=""); time.sleep(0.002)`;
    const result = await cairn.run(code, { imports: ["get", "parse"] });
    expect(result, result.stderr).toMatchObject({ exitCode: 0, stdout: "<REDACTED>" });
    expect(heard).toEqual([TOKEN]);
  });
});

const HOLD = "import time\ntime.sleep(20)";

describe.skipIf(process.platform !== "linux").for([
  { run: "host", able: hasUv },
  { run: "sandbox", able: hasSandbox },
])("the limits in $run mode", ({ run, able }) => {
  const check = test.skipIf(!able);
  const forks = (count: number, each: string) =>
    `import os, time\nfor _ in range(${count}):\n  if os.fork() == 0: ${each}; os._exit(0)\n`;

  check("are set by default, and 0 lifts one", async () => {
    const code =
      "from resource import *\nprint(getrlimit(RLIMIT_DATA)[1], getrlimit(RLIMIT_FSIZE)[1], getrlimit(RLIMIT_NPROC)[1] > 0)";
    expect((await (await open({ run })).run(code)).stdout).toBe(`${2 ** 31} ${2 ** 31} True\n`);
    expect((await (await open({ run, runMemory: 0 })).run(code)).stdout).toBe(`-1 ${2 ** 31} True\n`);
  });

  check("bind the memory of one process, and of several together", async () => {
    const cairn = await open({ run, runMemory: 64 });
    const stderr = expect.stringMatching(/MemoryError\n.*64 MB.*CAIRN_RUN_MEMORY/);
    expect(await cairn.run('held = b"x" * (100 << 20)')).toMatchObject({ exitCode: 1, stderr });
    const error = await failure(cairn.run(forks(4, 'held = b"x" * (25 << 20); time.sleep(20)') + HOLD));
    expect(error).toMatchObject({ code: "run_limit", message: expect.stringContaining("64 MB of memory") });
    expect((await cairn.runs())[0].status).toBe("limit");
    const shared = `held = b"x" * (25 << 20)\n${forks(4, "time.sleep(0.5)")}time.sleep(0.5)`;
    expect((await cairn.run(shared)).exitCode).toBe(0);
  });

  check("bind the size of one file, and of several together", async () => {
    const cairn = await open({ run, runDisk: 4 });
    const write = (folder, count, mb) =>
      `for n in range(${count}):\n  with open(f"${folder}/${count}-{n}", "wb") as f: f.write(b"x" * (${mb} << 20))\n`;
    const folder = run === "host" ? cairn.home : ".";
    const stderr = expect.stringMatching(/File too large\n.*CAIRN_RUN_DISK/);
    const single = await cairn.run(write(folder, 1, 5)).catch((error) => error);
    if (single.code !== "run_limit") expect(single).toMatchObject({ exitCode: 1, stderr });
    // On the host only writes to a disk are counted.
    const onDisk = statfsSync(cairn.home).type !== TMPFS ? [folder] : [];
    for (const where of run === "host" ? onDisk : [folder, "/tmp", "/dev/shm"])
      expect((await failure(cairn.run(write(where, 6, 1) + HOLD))).message).toMatch(/wrote more than 4 MB/);
    expect((await cairn.run(`${write(folder, 2, 1)}import time\ntime.sleep(0.3)`)).exitCode).toBe(0);
  });

  check("bind the number of processes, orphans included", async () => {
    const cairn = await open({ run, runProcesses: 4 });
    expect((await cairn.run(`${forks(3, "time.sleep(0.5)")}time.sleep(0.5)`)).exitCode).toBe(0);
    for (const code of [forks(7, "time.sleep(20)"), forks(7, "os.fork() or time.sleep(20)")])
      expect((await failure(cairn.run(code + HOLD))).message).toMatch(/more than 4 processes/);
  });
});

describe.skipIf(!hasSandbox).each(databases)("a run on $name", ({ createDatabase }) => {
  test("by an agent in a gated project gets no secret, and never the host", async () => {
    const cairn = await open({ db: await createDatabase(), run: "host" }, { DEPLOY_TOKEN: TOKEN });
    const script = await cairn.script("deploy", "import os");
    await cairn.link(script, await cairn.env("api", { API_KEY: TOKEN }));
    await cairn.env("plain", { REGION: "eu" });
    await cairn.call("policy", { name: "gated" }, "owner");
    for (const more of [{ imports: ["deploy"] }, { envs: ["api"] }])
      expect(await failure(cairn.run("print(1)", more))).toMatchObject({
        code: "policy_gated",
        message: expect.stringContaining('"api"'),
      });
    const code = `import os\nprint(os.getenv("REGION"), os.getenv("DEPLOY_TOKEN"), os.path.exists("${cairn.home}/secret.key"))`;
    expect(await cairn.run(code, { envs: ["plain"] })).toMatchObject({ mode: "sandbox", stdout: "eu None False\n" });
    const owners = await cairn.run('print(os.environ["API_KEY"])', { imports: ["deploy"] }, { role: "owner" });
    expect(owners).toMatchObject({ mode: "host", stdout: "<REDACTED>\n" });
  });

  test("is done once under a key, however it ends", async () => {
    const cairn = await open({ db: await createDatabase(), run: "host" });
    const trace = scratchFile("trace", "");
    const note = `import os\nwith open("${trace}", "a") as f: f.write("x")\nprint(os.urandom(8).hex())\n`;
    const keyed = (idempotencyKey, code, more = {}, signal?) =>
      cairn.run(code, more, {}, {}, { idempotencyKey, signal });

    expect((await failure(keyed("a", note, { imports: ["later"] }))).code).toBe("unknown_node");
    const first = await keyed("a", note);
    expect(await keyed("a", note)).toEqual(first);
    expect((await failure(keyed("a", "print(2)"))).code).toBe("idempotency_key_reused");

    const controller = new AbortController();
    const running = failure(keyed("b", note + HOLD, {}, controller.signal));
    await expect.poll(() => readFileSync(trace, "utf8"), { timeout: 15_000 }).toBe("xx");
    expect((await failure(keyed("b", note + HOLD))).code).toBe("request_unfinished");
    controller.abort();
    const { code, message } = await running;
    expect(code).toBe("cancelled");
    expect(await failure(keyed("b", note + HOLD))).toMatchObject({ code, message });
    expect(readFileSync(trace, "utf8")).toBe("xx");
    expect((await cairn.runs()).map(({ status }) => status)).toEqual(["cancelled", "exited"]);
  });
});

describe.skipIf(!hasUv)("a cancelled run is killed", () => {
  const env = pythonEnv;
  const overMcp = (server, name: string) => (code: string, signal: AbortSignal) =>
    server.client.callTool({ name, arguments: { code } }, { signal });
  const args = ["--run", "host", "--toolsets", "skills"];
  const modern = { clientOptions: { versionNegotiation: { mode: { pin: "2026-07-28" } } } };

  test.for([
    ["stdio", async () => overMcp(await connect({ args, env }), "skill_run")],
    ["the skills profile", async () => overMcp(await connect({ profile: "skills", env }), "execute")],
    ["HTTP", async () => overMcp(await (await serve({ args, env })).mcp(), "skill_run")],
    ["HTTP, revision 2026-07-28", async () => overMcp(await (await serve({ args, env })).mcp(modern), "skill_run")],
    ["SSE", async () => overMcp(await (await serve({ args, env })).mcp({ sse: true }), "skill_run")],
    [
      "REST",
      async () => {
        const { url } = await serve({ args, env });
        const headers = { "content-type": "application/json" };
        return (code, signal) =>
          fetch(`${url}/v1/skill_run`, { method: "POST", headers, body: JSON.stringify({ code }), signal });
      },
    ],
  ] as const)("over %s", async ([, door]) => {
    let [connected, closed] = [false, false];
    const port = await loopback((request) => {
      connected = true;
      request.socket.on("close", () => {
        closed = true;
      });
    });
    const controller = new AbortController();
    const code = `import urllib.request as u\nu.urlopen("http://127.0.0.1:${port}", timeout=55)`;
    const running = failure((await door())(code, controller.signal));
    await expect.poll(() => connected, { timeout: 30_000 }).toBe(true);
    controller.abort();
    await running;
    await expect.poll(() => closed, { timeout: 10_000 }).toBe(true);
  });
});

describe.skipIf(!hasUv)("limits", () => {
  test("the default and the longest timeout are honoured, above 600 too, and the file is deleted", async () => {
    const cairn = await open({ run: "host" });
    const options = { defaultTimeout: 42, maxTimeout: 900, cacheDir: scratchFolder() };
    const applied = async (timeout) => (await cairn.run("pass", { timeout }, {}, options)).timeout;
    expect(await Promise.all([undefined, 700, 5000].map(applied))).toEqual([42, 700, 900]);
    expect(readdirSync(options.cacheDir)).toEqual([]);
  });

  test("runs beyond the cap wait their turn", async () => {
    const cairn = await open({ run: "host", runConcurrency: 1 });
    const trace = scratchFile("trace", "");
    const note = (sign) => `with open(${JSON.stringify(trace)}, "a") as f: f.write("${sign}")`;
    await Promise.all([1, 2, 3].map(() => cairn.run(`import time\n${note("(")}\ntime.sleep(0.05)\n${note(")")}`)));
    expect(readFileSync(trace, "utf8")).toBe("()()()");
  });
});

describe.skipIf(!hasSandbox)("the sandbox", () => {
  test("is the default, and keeps a script to its scratch folder and off the network", async () => {
    let requests = 0;
    const port = await loopback((_, response) => response.end(String(++requests)));
    const db = join(scratchFolder(), "elsewhere.db");
    const cairn = await open({ db });
    await cairn.env("api", { API_KEY: TOKEN });
    const [placed, outside] = [scratchFile("placed.txt", "private", cairn.home), join(scratchFolder(), "out.txt")];
    const attempts = {
      scratch: 'open("mine.txt", "w").write("x")',
      placed: `open("${placed}").read()`,
      key: `open("${cairn.home}/secret.key").read()`,
      database: `open("${db}", "rb").read()`,
      outside: `open("${outside}", "w")`,
      packages: 'open(sys.prefix + "/added.txt", "w")',
      network: `socket.create_connection(("127.0.0.1", ${port}))`,
    };
    const lines = Object.entries(attempts).map(([name, one]) => `try: ${one}; print("${name}")\nexcept OSError: pass`);
    const result = await cairn.run(["import socket, sys", ...lines].join("\n"));
    expect(result).toMatchObject({ mode: "sandbox", stdout: "scratch\n", stderr: "", exitCode: 0 });
    expect([existsSync(outside), requests]).toEqual([false, 0]);
  });

  test("installs only from an index, and gives the installer no environment's variables", async () => {
    const cairn = await open();
    for (const dependency of ["mine @ file:///packages/mine", "./mine", "mine.tar.gz", "-e mine"]) {
      expect((await failure(cairn.run(`${needs(dependency)}pass`))).text).toMatch(/index.*\n.*--run host/);
    }
    await cairn.env("odd", { UV_PYTHON: "no-such-python" });
    const code = '# /// script\n# [tool.uv]\n# python = "no-such-python"\n# ///\nprint("ran")';
    expect((await cairn.run(code, { envs: ["odd"] })).stdout).toBe("ran\n");
  });

  test.skipIf(process.platform !== "linux")("that is absent or broken refuses, and runs nothing", async () => {
    const bin = join(scratchFolder(), "bin");
    mkdirSync(bin);
    for (const name of ["uv", "python3"]) symlinkSync(findProgram(name, pythonEnv), join(bin, name));
    const cairn = await open({}, { PATH: bin });
    const mark = join(cairn.home, "ran");
    const code = `open("${mark}", "w")`;
    expect((await failure(cairn.run(code))).text).toMatch(/bubblewrap.*\n.*--run host/);
    symlinkSync(findProgram("false", pythonEnv), join(bin, "bwrap"));
    expect((await failure(cairn.run(code))).text).toMatch(/did not start[\s\S]*--run host/);
    expect(existsSync(mark)).toBe(false);

    // Python is found here through a link that the sandbox hides.
    rmSync(join(bin, "bwrap"));
    symlinkSync(findProgram("bwrap", pythonEnv), join(bin, "bwrap"));
    expect((await cairn.run("import json; print(1)")).stdout).toBe("1\n");
  });
});

test.skipIf(!hasSandbox).for(["host", "sandbox"])(
  "over stdio in %s mode: other tools answer during a run, which ends if the server is killed",
  async (run) => {
    let [connected, closed] = [false, false];
    const port = await loopback((request) => {
      connected = true;
      request.socket.on("close", () => {
        closed = true;
      });
    });
    const env = { ...pythonEnv, TMPDIR: scratchFolder(), CAIRN_RUN_NETWORK: "on" };
    const server = await connect({ profile: "skills", args: ["--run", run], env });
    const code = `import sys, urllib.request as u\nassert not sys.stdin.read()\nu.urlopen("http://127.0.0.1:${port}", timeout=55)`;
    const running = server.call("execute", { code }).catch(() => {});
    await expect.poll(() => connected, { timeout: 40_000 }).toBe(true);
    expect(await server.call("nodes", { operation: "list", node_type: "SKILL" })).toMatchObject({ count: 0 });
    server.kill();
    await expect.poll(() => closed).toBe(true);
    await running;
  },
);
