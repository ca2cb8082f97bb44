import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { operations } from "../../../src/catalog.ts";
import { databases } from "../../support/databases.ts";
import { seed } from "../../support/operations.ts";
import { packageRoot } from "../../support/process.ts";
import { scratchFile, scratchFolder } from "../../support/scratch.ts";
import { serve } from "../../support/serve.ts";

// scripts/protocol-tools.sh installs these.
const tools = join(packageRoot, ".cache/protocol-tools");
const toolTest = test.skipIf(!existsSync(join(tools, "installed")));
const TIMEOUT_MS = 180_000;

function run(tool: string, args: string[]) {
  const env = { PATH: join(tools, "bin") + delimiter + process.env.PATH, NO_COLOR: "1" };
  return new Promise((resolve) => {
    execFile(tool, args, { env, cwd: scratchFolder(), timeout: TIMEOUT_MS }, (error, stdout, stderr) =>
      resolve({ ok: !error, output: stdout + stderr }),
    );
  });
}

/** The rest need the suite's own fixture tools and resources, or a capability that Cairn does not declare. */
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

toolTest.each([
  {
    served: "Cairn's tools",
    capabilities: ["completions", "prompts", "resources", "tools"],
    scenarios: [...SCENARIOS, "resources-list", "prompts-list", "completion-complete"],
  },
  {
    served: "the memory profile",
    profile: "memory",
    capabilities: ["resources", "tools"],
    scenarios: [...SCENARIOS, "resources-list"],
  },
])(
  "the MCP conformance scenarios pass for $served",
  { timeout: TIMEOUT_MS },
  async ({ profile, capabilities, scenarios }) => {
    const server = await serve({ profile });
    // A new capability brings scenarios of its own.
    expect(Object.keys((await server.mcp()).client.getServerCapabilities()).sort()).toEqual(capabilities);
    const { output } = await run("conformance", ["server", "--url", `${server.url}/mcp`]);
    for (const scenario of scenarios) expect(output).toMatch(new RegExp(`✓ ${scenario}: [1-9]\\d* passed, 0 failed`));
  },
);

toolTest("the OpenAPI document is valid 3.1, and lists every served operation", async () => {
  const document = await (await fetch(`${(await serve()).url}/openapi.json`)).text();
  const served = operations.filter((op) => !op.local).map(({ name }) => `/v1/${name}`);
  expect(Object.keys(JSON.parse(document).paths)).toEqual(served);
  const { ok, output } = await run("openapi-spec-validator", [
    "--schema",
    "3.1",
    scratchFile("openapi.json", document),
  ]);
  expect(ok, output).toBe(true);
});

/** Random names and ids are only ever missing, so fields also get real ones, and calls reach the operations' work. */
function withRealValues(document, { name, fact, change }) {
  const real = {
    about: name,
    name,
    from: name,
    id: fact,
    replaces: fact,
    names: [name],
    ids: [fact],
    changes: [change],
  };
  const offer = (key, schema) => {
    if (key === "project") return { const: "personal" };
    return real[key] ? { anyOf: [{ const: real[key] }, schema] } : schema;
  };
  const rewrite = (key, value) =>
    key === "properties"
      ? Object.fromEntries(Object.entries(value).map(([field, schema]) => [field, offer(field, schema)]))
      : value;
  for (const { post } of Object.values(document.paths)) {
    post.requestBody = JSON.parse(JSON.stringify(post.requestBody), rewrite);
  }
  return JSON.stringify(document);
}

describe.each(databases)("requests generated from the OpenAPI document, on $name", ({ createDatabase }) => {
  toolTest("get no 5xx, and only the replies that it describes", { timeout: TIMEOUT_MS }, async () => {
    const server = await serve({ db: await createDatabase() });
    const document = await (await fetch(`${server.url}/openapi.json`)).json();
    const token = await server.token("owner");
    const owner = server.rest({ token });
    const path = scratchFile("openapi.json", withRealValues(document, await seed(owner, "seed")));
    const { ok, output } = await run("schemathesis", [
      ...["run", path, "--url", server.url, "--header", `Authorization: Bearer ${token}`],
      ...["--phases", "fuzzing", "--max-examples", "20", "--seed", "1", "--generation-database", "none"],
      ...[
        "--checks",
        "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",
      ],
      ...["--suppress-health-check", "all"],
      // It could be given the id of the run's own token.
      ...["--exclude-operation-id", "token_revoke"],
    ]);
    expect(ok, output).toBe(true);
    expect(server.output.stderr).toContain('"route":"/v1/remember","status":200');
    expect(server.output.stderr).not.toMatch(/"status":5\d\d/);
  });
});
