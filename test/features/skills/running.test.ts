import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { App } from "../../../src/app.ts";
import { plainLog } from "../../../src/base/log.ts";
import { operations } from "../../../src/catalog.ts";
import {
  addLinks,
  addNodes,
  editNode,
  execute,
  Keyring,
  listRuns,
  setVariables,
} from "../../../src/features/skills/index.ts";
import { Output } from "../../../src/features/skills/run/output.ts";
import { findProgram } from "../../../src/features/skills/run/programs.ts";
import { findOp, graphFor } from "../../../src/ops/invoke.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { connect } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { hasSandbox, hasUv, pythonEnv } from "../../support/python.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";

const agent = { client: "test", connection: "test", role: "agent", user: "mira" };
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
    run: (code, more = {}, caller = {}, options = {}) =>
      execute({ runtime, graph, caller: { ...agent, ...caller } }, { code, ...more }, options),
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
