import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { nativeInterface, operations, profiles } from "../../../src/catalog.ts";
import { frame } from "../../../src/features/transfer/remote/frames.ts";
import { PLACE_HEADER, placeToHeader } from "../../../src/settings/place.ts";
import { textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { inputFor, seed } from "../../support/operations.ts";
import { headersOf, serve } from "../../support/serve.ts";

const SECRET = "zebrafinch";
/** Only a name in parameters: requests go to the loopback server. */
const PUBLIC_URL = "https://memory.example";
const served = operations.filter((op) => !op.local);

/** Stated here, apart from the definitions, so that a slip in one of those cannot pass. */
const BROWSING = ["inbox", "entity", "entities", "neighbours", "change", "sources", "source", "pulse", "tidy"];
const FOR_READERS = [
  "recall",
  "context",
  "open",
  "explore",
  "history",
  "journal",
  "status",
  "extract_next",
  "extractions",
  "cypher",
  "cypher_schema",
  "skill_get",
  "study",
  "progress",
  "study_overview",
  "topic_map",
  "topic_search",
  "briefing",
  "pairs",
  "rules",
  "tasks",
  "fact",
  "topic",
  "skill_nodes",
  "skill_node",
  "skill_runs",
  "project_list",
  "document_list",
  "document_read",
  ...BROWSING,
];
const FOR_OWNERS =
  /^(token_.*|project_(rename|merge|folders|delete)|review|keep|reject|rejections|unreject|(un)?dismiss|pin|unpin|rule|unrule|skill_(un)?pin|source_(versions|restore)|erase|secret_set|policy|scheduler)$/;

/** A request as `--server` makes it, from a client that claims the owner's role. */
async function asClient({ url }, token: string | undefined, path: string, body, place?: object) {
  const headers = {
    ...headersOf({ token }),
    "cairn-version": manifest.version,
    "cairn-role": "owner",
    ...(place && { [PLACE_HEADER]: placeToHeader(place) }),
  };
  const response = await fetch(url + path, { method: "POST", headers, body });
  return { status: response.status, text: await response.text() };
}

/** One token's ways in. Each gives `{ok, forbidden, text}` for a call. */
async function waysIn(server, token: string) {
  const rest = server.rest({ token });
  const overMcp = (client) => async (name, input) => {
    const reply = await client.result(name, input);
    const forbidden =
      reply.isError && /needs the \w+ role|token is not for project|no private project/.test(textOf(reply));
    return { ok: !reply.isError, forbidden, text: JSON.stringify(reply) };
  };
  const http = await server.mcp({ token });
  const mcp = [overMcp(http), overMcp(await server.mcp({ token, sse: true }))];
  async function overRest(name, input) {
    const { status, body } = await rest.post(name, input);
    expect(status, name).toBeLessThan(500);
    return { ok: status === 200, forbidden: status === 403, text: JSON.stringify(body) };
  }
  async function overCall(name, input) {
    const { status, text } = await asClient(server, token, `/call/${name}`, JSON.stringify(input));
    expect(status, name).toBeLessThan(500);
    return { ok: status === 200 && !/^\{"error"/m.test(text), forbidden: status === 403, text };
  }
  const ask = (op, input) =>
    Promise.all(
      [overRest, overCall, ...(nativeInterface().tools.includes(op) ? mcp : [])].map((way) => way(op.name, input)),
    );
  return { ask, http };
}

function callWithoutToken({ url }, name: string, input: object) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } });
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return fetch(`${url}/mcp`, { method: "POST", headers, body });
}

/** The access token of a connector that a person has approved. */
async function connect({ url }, token: string, choice: object): Promise<string> {
  const post = async (path: string, body, headers = {}) =>
    (await fetch(url + path, { method: "POST", body, headers })).json();
  const [redirect_uri, code_verifier] = ["https://client.example/callback", "v".repeat(43)];
  const { client_id } = await post(
    "/oauth/register",
    JSON.stringify({ client_name: "Notes", redirect_uris: [redirect_uri] }),
  );
  const both = { client_id, redirect_uri, resource: `${PUBLIC_URL}/mcp` };
  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const query = new URLSearchParams({ ...both, response_type: "code", code_challenge, code_challenge_method: "S256" });
  const { redirect } = await post(
    `/oauth/consent?${query}`,
    JSON.stringify({ approve: true, ...choice }),
    headersOf({ token }),
  );
  const code = new URL(redirect).searchParams.get("code");
  const form = new URLSearchParams({ ...both, grant_type: "authorization_code", code, code_verifier });
  return (await post("/oauth/token", form)).access_token;
}

describe.each(databases)("every operation on $name", { timeout: 180_000 }, ({ createDatabase }) => {
  async function start(options = {}) {
    const server = await serve({ db: await createDatabase(), ...options });
    const owner = server.rest({ token: await server.token("owner") });
    const grant = async (role: string, projects?: string[]) =>
      (await owner.call("token_create", { role, projects })).token;
    return { server, owner, grant };
  }

  test("gives no token, a reader and another project's tokens only what they should have", async () => {
    // The guarded project is the server's default, which is where a call that names none could stray.
    const project = `vault-${SECRET}`;
    const { server, owner, grant } = await start({ project });
    const seeded = await seed(owner, SECRET);
    const reader = await waysIn(server, await grant("reader"));
    const outsiders = [];
    for (const role of ["agent", "owner"]) {
      const token = await grant(role, [`${role}s`]);
      // Built alike, so that its rows have the same numbers as the guarded project's.
      await seed(server.rest({ token }), "plain");
      outsiders.push(await waysIn(server, token));
    }
    const state = () =>
      Promise.all([
        owner.call("history"),
        owner.call("recall"),
        owner.call("predicates"),
        owner.call("project_list"),
        owner.call("token_list"),
      ]);
    const theirFacts = () =>
      Promise.all(outsiders.map(({ http }) => http.call("open", { names: ["Mira plain", "Oskar plain"] })));
    const theirsBefore = await theirFacts();

    for (const op of served) {
      const input = await inputFor(op.name, seeded, owner);
      const named = op.storeWide ? input : { ...input, project };
      const before = await state();

      expect((await server.rest().post(op.name, named)).status, op.name).toBe(401);
      expect((await callWithoutToken(server, op.name, named)).status, op.name).toBe(401);

      const reads = FOR_READERS.includes(op.name);
      for (const reply of await reader.ask(op, named)) {
        expect(reply, `a reader's ${op.name}`).toMatchObject(reads ? { ok: true } : { forbidden: true });
      }

      for (const outsider of outsiders) {
        if (!(op.storeWide && reads)) {
          for (const reply of await outsider.ask(op, named))
            expect(reply.forbidden, `an outsider's ${op.name}`).toBe(true);
        }
        // In their own project, with the guarded one's ids and names: a reply may only echo what was sent.
        for (const { text } of await outsider.ask(op, input)) {
          const sent = [seeded.name, seeded.source].find((name) => JSON.stringify(input).includes(name));
          expect(sent ? text.replaceAll(sent, "") : text, `an outsider's ${op.name}`).not.toContain(SECRET);
        }
      }
      expect(await state(), `after ${op.name}`).toEqual(before);
      expect(await theirFacts(), `foreign ids in ${op.name}`).toEqual(theirsBefore);
    }
    const listed = reader.http.tools.map(({ name }) => name);
    expect(listed.sort()).toEqual(
      nativeInterface()
        .tools.map(({ name }) => name)
        .filter((name) => FOR_READERS.includes(name))
        .sort(),
    );
  });

  test("keeps a member's private project from every other member, whatever their role and projects", async () => {
    const { server, owner } = await start();
    const tokenOf = async (user: string, role: string, projects?: string[]) =>
      (await owner.call("token_create", { user, role, projects })).token;
    const member = server.rest({ token: await tokenOf(SECRET, "owner", ["me"]) });
    const seeded = await seed(member, SECRET);
    const { project } = seeded;
    expect(project).toBe(`members/${SECRET}`);
    const others = [
      await waysIn(server, await tokenOf("oskar", "owner")),
      await waysIn(server, await tokenOf("ines", "agent", ["me"])),
    ];
    const state = () => Promise.all([member.call("history"), member.call("recall"), member.call("predicates")]);

    for (const op of served.filter(({ name }) => !name.startsWith("token_"))) {
      const input = await inputFor(op.name, seeded, op.storeWide ? owner : member);
      const before = await state();
      for (const other of others) {
        if (!op.storeWide) {
          for (const reply of await other.ask(op, { ...input, project }))
            expect(reply.forbidden, `another member's ${op.name}`).toBe(true);
        }
        for (const { text } of await other.ask(op, op.storeWide ? input : { ...input, project: "me" })) {
          const sent = [seeded.name, seeded.source].find((name) => JSON.stringify(input).includes(name));
          expect(sent ? text.replaceAll(sent, "") : text, `another member's ${op.name}`).not.toContain(SECRET);
        }
      }
      expect(await state(), `after ${op.name}`).toEqual(before);
    }
  });

  test("keeps an app's user from every token that was not given them, and from the app's other users", async () => {
    const { server, owner, grant } = await start();
    const token = await grant("agent", ["users/*"]);
    const as = (project: string) => ({
      call: (name, input = {}) => server.rest({ token }).call(name, { ...input, project }),
    });
    const [project, other] = [`users/${SECRET}`, "users/other"];
    const seeded = await seed(as(project), SECRET);
    await owner.call("project_create", { name: `work-${SECRET}` });
    const app = await waysIn(server, token);
    const both = await waysIn(server, await grant("owner", ["users/*", `work-${SECRET}`]));
    const reader = await waysIn(server, await grant("reader", ["users/*"]));
    const outsiders = [await waysIn(server, await grant("owner")), await waysIn(server, await grant("owner", [other]))];
    const helper = server.rest({ token: await grant("owner", [project]) });
    const state = () => Promise.all([as(project).call("history"), as(project).call("recall")]);

    for (const op of served.filter(({ storeWide }) => !storeWide)) {
      const input = await inputFor(op.name, seeded, helper);
      const before = await state();
      for (const outsider of outsiders)
        for (const reply of await outsider.ask(op, { ...input, project }))
          expect(reply.forbidden, `an outsider's ${op.name}`).toBe(true);
      for (const reply of await app.ask(op, { ...input, project: "personal" }))
        expect(reply.forbidden, `an app's ${op.name} in personal`).toBe(true);
      for (const reply of await reader.ask(op, { ...input, project }))
        expect(reply, `a reader's ${op.name}`).toMatchObject(
          FOR_READERS.includes(op.name) ? { ok: true } : { forbidden: true },
        );
      for (const { text } of await both.ask(op, { ...input, project: other })) {
        const sent = [seeded.name, seeded.source].find((name) => JSON.stringify(input).includes(name));
        expect(sent ? text.replaceAll(sent, "") : text, `another user's ${op.name}`).not.toContain(SECRET);
      }
      expect(await state(), `after ${op.name}`).toEqual(before);
    }
    for (const op of served.filter(({ storeWide, name }) => storeWide && !FOR_READERS.includes(name)))
      for (const reply of await both.ask(op, {})) expect(reply.forbidden, `an app's ${op.name}`).toBe(true);
    for (const name of ["project_list", "status"])
      expect(JSON.stringify(await owner.call(name)), name).not.toContain(project);
  });

  test("gives a connector only the role and the projects that were ticked", async () => {
    const { server, owner } = await start({ args: ["--public-url", PUBLIC_URL] });
    const { token } = await owner.call("token_create", { user: "mira", role: "owner" });
    const mira = server.rest({ token });
    for (const name of ["work", "payroll"]) await owner.call("project_create", { name });
    const within = (project: string) => ({ call: (name, input) => mira.call(name, { ...input, project }) });
    const [own, payroll] = [await seed(within("me"), SECRET), await seed(within("payroll"), SECRET)];
    const granted = async (choice: object) => waysIn(server, await connect(server, token, choice));
    const reader = await granted({ role: "reader", projects: [], me: true });
    const worker = await granted({ role: "agent", projects: ["work"] });
    const everywhere = await granted({ role: "agent", projects: "all" });
    const state = () => Promise.all([within("me").call("history", {}), within("payroll").call("history", {})]);

    for (const op of served) {
      const input = await inputFor(op.name, own, mira);
      const at = (project: string) => (op.storeWide ? input : { ...input, project });
      const before = await state();
      const reads = FOR_READERS.includes(op.name);
      for (const reply of await reader.ask(op, at("me")))
        expect(reply, `a reading connector's ${op.name}`).toMatchObject(reads ? { ok: true } : { forbidden: true });
      const refused = [
        ...(op.storeWide
          ? []
          : [
              [reader, payroll.project],
              [worker, payroll.project],
            ]),
        ...(op.storeWide
          ? []
          : [
              [worker, "me"],
              [everywhere, "me"],
              [everywhere, own.project],
            ]),
        ...(FOR_OWNERS.test(op.name) ? [[everywhere, "work"]] : []),
      ];
      for (const [connector, project] of refused) {
        for (const reply of await connector.ask(op, at(project)))
          expect(reply.forbidden, `a connector's ${op.name} in ${project}`).toBe(true);
      }
      for (const { text } of await everywhere.ask(op, at("work")))
        expect(text, `a connector's ${op.name}`).not.toContain(own.project);
      expect(await state(), `after ${op.name}`).toEqual(before);
    }
  });

  test("works over REST for the role that it needs, and answers a retry as it did the first time", async () => {
    const { server, owner, grant } = await start();
    for (const op of served) {
      const project = op.name.endsWith("_user") ? `users/${op.name}` : op.name;
      const agent = server.rest({ token: await grant("agent", op.storeWide ? undefined : [project]) });
      const seeded = op.storeWide ? {} : await seed(agent, "plain");
      const input = { ...(await inputFor(op.name, seeded, owner)), ...(!op.storeWide && { project }) };
      const ownersAct = FOR_OWNERS.test(op.name);
      if (ownersAct) {
        expect((await agent.post(op.name, input)).status, op.name).toBe(403);
        expect(nativeInterface().tools).not.toContain(op);
      }
      const send = () => (ownersAct ? owner : agent).post(op.name, input, { "idempotency-key": op.name });
      const [first, second] = [await send(), await send()];
      if (op.name === "skill_run") {
        // Over HTTP no role runs code until the owner turns that on.
        for (const { status, body } of [first, second]) expect([status, body.error.code]).toEqual([403, "run_off"]);
        continue;
      }
      expect(first.status, `${op.name}: ${JSON.stringify(first.body)}`).toBe(200);
      expect(op.output.safeParse(first.body).error, op.name).toBeUndefined();
      if (op.name === "token_create") expect(second.body.error.code).toBe("token_already_made");
      // What is left is found by the erased text, which a retry no longer has.
      else if (op.name === "erase") expect(second.body.erased).toEqual(first.body.erased);
      // An erased user's name has left the token too.
      else if (op.name === "erase_user") expect(second.body.error.code).toBe("forbidden");
      // An export says when it was made, and its last line seals that too.
      else if (op.name === "export_user")
        expect(second.body.data.split("\n").slice(1, -2)).toEqual(first.body.data.split("\n").slice(1, -2));
      else expect(second.body, op.name).toEqual(first.body);
    }
  });

  test("keeps files, places, claimed places and profiles' tools to the token's role and projects", async () => {
    const { server, owner, grant } = await start({ args: ["--public-url", PUBLIC_URL] });
    const tokenOf = async (user: string) => (await owner.call("token_create", { user, role: "owner" })).token;
    const [mira, oskar] = [await tokenOf("mira"), await tokenOf("oskar")];
    const files = (token, name: string, input: object) => {
      const note = name === "import" ? [frame({ kind: "file", path: "a.md" }, Buffer.from(`Tea ${SECRET}`))] : [];
      const request = { machine: "laptop", base: `/${SECRET}`, input, target: note.length ? "a.md" : undefined };
      return asClient(
        server,
        token,
        `/files/${name}`,
        Buffer.concat([frame(request), ...note, frame({ kind: "end" })]),
      );
    };
    const places = (token, project: string) =>
      asClient(server, token, "/places", JSON.stringify({ machine: "laptop", project }));
    const repository = { path: "~/pay", machine: "laptop", origin: "example.com/pay", mark: "1.1" };
    const [shared, own] = ["git:example.com/pay", "members/mira"];
    const fact = JSON.stringify({ facts: [{ about: "Pay", text: `Tea ${SECRET}` }] });
    await asClient(server, mira, "/call/remember", fact, { project: "auto", repository });
    for (const project of [shared, own]) {
      await files(mira, "import", { project });
      expect((await places(mira, project)).text).toContain(SECRET);
      expect((await files(mira, "export", { project })).text).toContain(SECRET);
    }
    const state = () =>
      Promise.all([shared, own].map((project) => server.rest({ token: mira }).call("history", { project })));
    const before = await state();

    for (const path of ["/call", "/call/recall", "/places", "/files/import"])
      expect((await asClient(server, undefined, path, "{}")).status, path).toBe(401);
    const reader = await grant("reader");
    expect((await places(reader, shared)).status).toBe(403);
    for (const name of ["import", "export", "backup"])
      expect((await files(reader, name, {})).text, name).toContain('"forbidden"');

    await owner.call("project_create", { name: "work" });
    const connector = await connect(server, mira, { role: "agent", projects: ["work"] });
    for (const [token, project] of [
      [oskar, own],
      [connector, own],
      [connector, shared],
      [await grant("owner", ["work"]), shared],
    ]) {
      expect((await places(token, project)).status).toBe(403);
      for (const name of ["import", "export"])
        expect((await files(token, name, { project })).text, name).toContain('"forbidden"');
      expect((await files(token, "backup", {})).text).not.toContain(SECRET);
      const claims = [
        { project },
        { project: "auto", agentProjects: [project, "all"], ...(project === shared && { repository }) },
      ];
      for (const place of claims) {
        for (const name of ["recall", "brief", "entity_names", "history"])
          expect((await asClient(server, token, `/call/${name}`, "{}", place)).text, name).not.toContain(SECRET);
        for (const [profile, { tools }] of Object.entries(profiles))
          for (const { name } of tools.filter(({ access }) => access === "reader")) {
            const input = JSON.stringify({ query: "tea", project_id: project });
            const { text } = await asClient(server, token, `/call/${name}?profile=${profile}`, input, place);
            expect(text, `${profile}'s ${name}`).not.toContain(SECRET);
          }
      }
    }
    expect(await state()).toEqual(before);
  });

  test("that uses the server's files is out of reach, even for the owner", async () => {
    const { owner } = await start();
    const local = operations.filter((op) => op.local);
    expect(local.map(({ name }) => name)).toEqual(expect.arrayContaining(["backup", "export"]));
    expect((await owner.post("import", { file: "memory.jsonl" })).status).toBe(403);
    for (const { name } of local) expect((await owner.post(name)).status, name).toBe(404);
  });

  test("of the memory profile keeps to the token's role and project", async () => {
    const { server, owner, grant } = await start({ profile: "memory" });
    await seed(owner, SECRET);
    const reader = await server.mcp({ token: await grant("reader") });
    const outsider = await server.mcp({ token: await grant("agent", ["other"]) });
    const reads = { read_graph: {}, search_nodes: { query: "tea" }, open_nodes: { names: [`Mira ${SECRET}`] } };
    for (const { name } of profiles.memory.tools) {
      if (!reads[name]) {
        expect(await reader.refusal(name)).toContain("needs the agent role");
        continue;
      }
      expect(JSON.stringify(await reader.call(name, reads[name]))).toContain(SECRET);
      expect(await outsider.call(name, reads[name])).toEqual({ entities: [], relations: [] });
    }
    for (const { uri } of profiles.memory.resources) {
      expect(JSON.stringify(await outsider.client.readResource({ uri }))).not.toContain(SECRET);
    }
  });
});
