import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { InMemoryStore } from "@langchain/langgraph-checkpoint";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { CairnStore } from "../../../src/surfaces/adapters/langgraph.ts";
import { databases } from "../../support/databases.ts";
import { localModelEnv, modelTest } from "../../support/models.ts";
import { openLibrary, runExample, unreliable } from "../../support/stores-of-frameworks.ts";

const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;
const byFirst = { user: ([user]) => user };
const plain = (item) => item && { namespace: item.namespace, key: item.key, value: item.value };
const keysOf = (items) => items.map(({ key }) => key);

function graphOn(store) {
  for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"])
    vi.stubEnv(name, undefined);
  const graph = new StateGraph(Annotation.Root({ said: Annotation(), prompt: Annotation() }))
    .addNode("reply", async ({ said }, { store, configurable: { user } }) => {
      const known = await store.search([user], { query: said });
      await store.put([user, "memories"], said, { text: said });
      return { prompt: known.map(({ value }) => value.text) };
    })
    .addEdge(START, "reply")
    .compile({ store });
  return async (user, said) => (await graph.invoke({ said }, { configurable: { user } })).prompt;
}

describe.each(databases)("the LangGraph store on $name", ({ createDatabase }) => {
  test("answers as InMemoryStore does", async () => {
    const stores = [new CairnStore(await openLibrary(await createDatabase()), { user: "mira" }), new InMemoryStore()];
    const spaces = [["a"], ["a", "b"], ["ab"], ["A"], ["a/b"], ["a", "%2F", "🙂"], ["é".repeat(600), "b"], ["\ud800"]];
    const namespace = fc.constantFrom(...spaces);
    const prefix = fc.tuple(namespace, fc.nat(3)).map(([labels, length]) => labels.slice(0, length));
    const key = fc.constantFrom("", "b", "b/", " ", "../x", "\0", "k".repeat(2000), "\u{10ffff}", "__proto__");
    const scalar = fc.constantFrom(0, 1, 2.5, "1", "", 'x\ny\\n\t\r"', "\0\udc00", "long ".repeat(600), true, null);
    const value = fc.record(
      { n: scalar, deep: fc.array(fc.record({ t: scalar }), { maxLength: 2 }) },
      { requiredKeys: [] },
    );
    const operators = fc.constantFrom("$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$in", "$nin");
    const condition = fc.tuple(operators, scalar).map(([op, one]) => ({ [op]: /in$/.test(op) ? [one, 1] : one }));
    const paging = { limit: fc.nat(12), offset: fc.nat(3) };
    const some = (fields) => fc.record(fields, { requiredKeys: [] });
    const pattern = fc.array(fc.constantFrom("a", "b", "*"), { maxLength: 2 });
    const index = fc.constantFrom(undefined, false, ["n"], ["deep[*].t", "deep"]);
    const put = fc.tuple(fc.constant("put"), namespace, key, value, index);
    const call = fc.oneof(
      put,
      put,
      fc.tuple(fc.constantFrom("get", "delete"), namespace, key),
      fc.tuple(fc.constant("search"), prefix, some({ ...paging, filter: some({ n: fc.oneof(scalar, condition) }) })),
      fc.tuple(
        fc.constant("listNamespaces"),
        some({ ...paging, prefix: pattern, suffix: pattern, maxDepth: fc.constantFrom(1, 2) }),
      ),
    );
    // InMemoryStore goes on listing a namespace that has been emptied.
    const calls = [...spaces.map((one) => ["put", one, "stays", {}]), ...fc.sample(call, { seed: 23, numRuns: 300 })];
    for (const [method, ...args] of calls) {
      const shown = (result) => (method === "search" ? result.map(plain) : method === "get" ? plain(result) : result);
      const [ours, theirs] = await Promise.all(stores.map((store) => store[method](...args)));
      expect(shown(ours), method).toEqual(shown(theirs));
    }
    const [ours, theirs] = await Promise.all(stores.map((store) => store.search([], { limit: 200 })));
    expect(ours.map(plain)).toEqual(theirs.map(plain));
  });

  test("a query is compared with the indexed fields alone, and filtered before it is cut", async () => {
    const store = new CairnStore(await openLibrary(await createDatabase()), {
      user: "mira",
      index: { fields: ["text"] },
    });
    await store.put(["a"], "unindexed", { text: "tea" }, false);
    await store.put(["a"], "other field", { text: "rain", note: "tea" });
    await store.put(["a"], "list", { list: [{ t: "sun" }, { t: "green\ntea" }], late: true }, ["list[*].t"]);
    const found = await store.search(["a"], { query: "tea" });
    expect(found.map(({ key, score }) => [key, score && score > 0])).toEqual([
      ["list", true],
      ["other field", 0],
      ["unindexed", undefined],
    ]);
    expect(keysOf(await store.search(["a"], { query: "rain", filter: { late: true }, limit: 1 }))).toEqual(["list"]);
    await store.put(["a"], "list", { text: "snow" });
    const { createdAt, updatedAt } = await store.get(["a"], "list");
    expect(createdAt).toEqual(found[0].createdAt);
    expect(updatedAt > createdAt).toBe(true);
  });

  test("one graph serves many users, each from their own project", async () => {
    const cairn = await openLibrary(await createDatabase());
    const store = new CairnStore(cairn, { user: ([first]) => (first === "shared" ? undefined : first) });
    const ask = graphOn(store);
    const users = ["mira", "Mira", "*", "me", "🙂/x"];
    await Promise.all(users.map((user, at) => ask(user, `My locker is ${at}`)));
    for (const [at, user] of users.entries()) {
      expect(await ask(user, "Which locker?")).toEqual([`My locker is ${at}`]);
      expect((await cairn.forUser(user).sources()).sources).toHaveLength(2);
    }
    await store.put(["shared"], "hours", { text: "Open at nine" });
    expect(keysOf(await store.search([]))).toEqual(["hours"]);
  });

  test("takes secrets out, says so, and leaves JSON that erase can reach into", async () => {
    const [cairn, notices] = [await openLibrary(await createDatabase(), { role: "owner" }), []];
    const store = new CairnStore(cairn, { user: "mira", onNotice: (notice) => notices.push(notice) });
    const secrets = { password: "hunter2-Xy9!", a: `use ${TOKEN}`, b: "password=Zx81kkq2", c: { password: 83749261 } };
    await store.put(["a"], TOKEN, { ...secrets, text: "Met\nOskar" }, ["a", "text"]);
    await cairn.forUser("mira").erase({ words: ["Oskar"] });
    const { value } = await store.get(["a"], TOKEN);
    expect(value).toMatchObject({ password: "[redacted]", a: "use [redacted]", text: "Met\n█████" });
    expect(JSON.stringify(await store.search([]))).not.toMatch(/ghp_|hunter2|Zx81/);
    expect(notices).toEqual([expect.stringContaining("taken out")]);
  });
});

test("words that only lead up to a password are stored as they are", async () => {
  const store = new CairnStore(await openLibrary(await databases[0].createDatabase()), byFirst);
  for (const text of [
    "my password:",
    "password=",
    "Password:\n",
    "the password is ",
    "api_key => ",
    "token",
    "Bearer ",
  ]) {
    const value = { text, next: "Xy12abcd9", list: [text, "Xy12abcd9"], [`${text} `]: [] };
    await store.put(["mira"], "note", value);
    expect((await store.get(["mira"], "note")).value).toEqual(value);
  }
});

test("a graph goes on when Cairn hangs, and does not overwrite what it could not read", async () => {
  const { cairn, state } = unreliable(await openLibrary(await databases[0].createDatabase()));
  const errors = [];
  const options = { ...byFirst, onError: ({ code }) => errors.push(code) };
  const store = new CairnStore(cairn, options);
  await store.put(["mira"], "profile", { likes: "tea" });
  state.fault = "hang";
  expect(await graphOn(new CairnStore(cairn, { ...options, timeoutMs: 20 }))("mira", "Hello")).toEqual([]);
  state.fault = "down";
  expect(await store.get(["mira"], "profile")).toBeNull();
  state.fault = undefined;
  await store.put(["mira"], "profile", {});
  expect((await store.get(["mira"], "profile")).value).toEqual({ likes: "tea" });
  expect(errors).toEqual(["memory_timeout", "memory_timeout", "closed", "document_changed"]);
});

modelTest("finds an item by its meaning", async () => {
  const cairn = await openLibrary(await databases[0].createDatabase(), { embeddings: "local", env: localModelEnv });
  const store = new CairnStore(cairn, byFirst);
  const texts = { car: "Drives an old Volvo", food: "Loves pizza and pasta", job: "Works as a nurse" };
  for (const [key, text] of Object.entries(texts)) await store.put(["mira"], key, { text });
  expect(keysOf(await store.search(["mira"], { query: "favourite meal", limit: 1 }))).toEqual(["food"]);
  expect(keysOf(await store.search(["mira"], { query: "which vehicle", limit: 1 }))).toEqual(["car"]);
});

test("the example runs", async () => {
  expect(await runExample("langgraph")).toBe(
    "To Mira: I am allergic to peanuts.\nTo Oskar: I know nothing of you yet.\n",
  );
});
