// Plants a marker of its own in each text field of each operation, one field a call, and erases them all.
import { createHash } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { App } from "../../../src/app.ts";
import { derived, operations, profiles } from "../../../src/catalog.ts";
import { checkContents } from "../../../src/features/health/contents.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { databases } from "../../support/databases.ts";
import { entity, memoryJsonl } from "../../support/graph.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { storedText } from "../../support/stored-text.ts";

const SEED = process.env.SEED ?? "1";
/** Rare letters, so that no run of five is in the store by chance. */
const markerFor = (field: string) =>
  `zq${[
    ...createHash("sha256")
      .update(SEED + field)
      .digest()
      .subarray(0, 9),
  ]
    .map((byte) => "jkqvwxz"[byte % 7])
    .join("")}`;

const OPERATIONS = new Map([
  ...operations.map((op) => [op.name, op]),
  ...Object.entries(profiles).flatMap(([profile, { tools }]) => tools.map((op) => [`${profile}.${op.name}`, op])),
]);

/** The path of each text field. "0" stands for a list's items. A map of any keys is one field. */
function textFields(shape, path = []) {
  const choices = shape.anyOf ?? shape.oneOf;
  if (choices) return choices.flatMap((choice) => textFields(choice, path));
  if (shape.type === "array") return textFields(shape.items ?? {}, [...path, "0"]);
  if (shape.properties)
    return Object.entries(shape.properties).flatMap(([key, one]) => textFields(one, [...path, key]));
  return [undefined, "string", "object"].includes(shape.type) && !shape.enum && !shape.const ? [path] : [];
}

/** Ids, times and the like, which must refuse a marker or else store none. */
const NOT_TEXT =
  /\.(ids\.0|id|with|replaces|changes\.0|connection|since|ifVersion|ifVersions\.0|cursor|page|rel_id|project_id|at|date|source_date|timeZone|due|valid(From|Until|To)|occurredAt)$/;
/** They take paths or a folder's id, run code, or concern what is gone. None stores what it is given. */
const NOT_CALLED =
  /^(copy|follow|unfollow|backup|restore|export|doctor|reindex|erase|context|demo|skill_run|skills\.execute|project_delete|project_folders|source_restore|source_versions)\.|^import\.(file|envDir)$/;

const fact = async (call, t) =>
  (await call("remember", { facts: [{ about: t.name, text: "Rows" }], source: t.source }, "agent")).facts[0].id;
const link = async (call, t) =>
  (await call("remember", { facts: [{ about: t.from, relation: t.relationType, to: t.to }] }, "agent")).facts[0].id;
const known = (call, ...names) => call("remember", { facts: names.map((about) => ({ about, text: "Exists" })) });
const topics = (call, ...names) => call("curriculum", { edits: names.map((name) => ({ action: "add", name })) });
const skill = (call, name, kind = "script") => call("skill_save", { name, kind, description: "Does", body: "pass" });
const node = (call, id) =>
  call("skills.nodes", {
    operation: "create",
    node_type: "KNOWLEDGE",
    data: { id, name: id, description: "A", body: "B" },
  });
const relation = (t) => ({ from: t.from, to: t.to, relationType: t.relationType });
const after = (prepare, input) => async (t, call) => input(t, await prepare(call, t));
const observed = (call, t, text) => call("remember", { facts: [{ about: t.entityName, text }] }, "agent");

const PLAIN_GRAPH = {
  create_entities: [(t) => ({ entities: [{ name: t.name, entityType: "thing", observations: ["Exists"] }] })],
  create_relations: [
    after(
      (call, t) => known(call, t.from, t.to),
      (t) => ({ relations: [relation(t)] }),
    ),
  ],
  add_observations: [
    after(
      (call, t) => known(call, t.entityName),
      (t) => ({ observations: [{ entityName: t.entityName, contents: ["Sails"], observations: ["Sails"] }] }),
    ),
  ],
  delete_entities: [
    after(
      (call, t) => known(call, t.entityNames),
      (t) => ({ entityNames: [t.entityNames] }),
    ),
  ],
  delete_observations: [
    after(
      (call, t) => observed(call, t, t.observations),
      (t) => ({ deletions: [{ entityName: t.entityName, observations: [t.observations] }] }),
    ),
  ],
  delete_relations: [after(link, (t) => ({ relations: [relation(t)] }))],
};
const tagging = [
  after(
    (call, t) => known(call, t.entityName),
    (t) => ({ updates: [{ entityName: t.entityName, tags: ["old"] }] }),
  ),
];

/**
 * For each operation that writes, inputs that succeed. `t.name` is a fresh text, which has the marker while a field called
 * `name` is being tried. A field that an input lacks is added to it.
 */
const INPUTS = {
  remember: [
    (t) => ({ facts: [{ about: t.about, text: "Rows" }] }),
    (t) => ({ facts: [{ about: t.about, relation: "knows", to: t.to }] }),
  ],
  ingest: [
    (t) => ({ source: t.source, text: t.text }),
    (t) => ({ source: t.source, messages: [{ speaker: "A", text: t.text }] }),
  ],
  document_write: [
    (t) => ({ edits: [{ action: "put", name: t.name, text: t.text }] }),
    after(
      (call, t) => call("document_write", { edits: [{ action: "put", name: t.name, text: "Rows" }] }),
      (t) => ({ edits: [{ action: "rename", name: t.name, to: t.to }] }),
    ),
  ],
  revise: [
    after(fact, (t, id) => ({ edits: [{ action: "correct", id, text: t.text }] })),
    after(
      async (call, t) => known(call, t.to).then(() => link(call, { ...t.plain, from: t.from })),
      (t, id) => ({ edits: [{ action: "correct", id, to: t.to }] }),
    ),
    after(
      (call, t) => link(call, t.plain),
      (t, id) => ({ edits: [{ action: "correct", id, to: t.newTo, toType: t.toType }] }),
    ),
    after(fact, (t) => ({ edits: [{ action: "rename", name: t.name, newName: t.newName }] })),
    after(fact, (t) => ({ edits: [{ action: "retype", name: t.name, type: t.type }] })),
    after(fact, (t) => ({ edits: [{ action: "tag", name: t.name, addTags: ["new"] }] })),
    after(
      (call, t) => known(call, t.name, t.into),
      (t) => ({ edits: [{ action: "merge", name: t.name, into: t.into }] }),
    ),
  ],
  forget: [
    after(
      (call, t) => known(call, t.names),
      (t) => ({ names: [t.names] }),
    ),
    after(fact, (t) => ({ source: t.source })),
  ],
  chat_add: [
    (t) => ({
      source: t.source,
      items: [{ ref: t.ref, item: { [t.item]: t.item }, message: { speaker: "A", text: t.text } }],
    }),
  ],
  chat_read: [(t) => ({ source: t.source })],
  chat_pop: [(t) => ({ source: t.source })],
  predicates: [() => ({})],
  extract: [(t) => ({ source: t.source, text: `Mira Novak works at Brightloom. ${t.text}` })],
  extract_submit: [
    after(
      async (call, t) => {
        await call("ingest", { source: t.source, text: `${t.mentor} mentors Oskar.` });
        return (await call("extract_next", { source: t.source })).page;
      },
      (t, page) => ({
        page,
        quotes: [{ quote: `${t.mentor} mentors Oskar.`, facts: [["ENTITY_ENTITY", t.mentor, "mentors", "Oskar"]] }],
        concepts: [{ path: `people > teaching > ${t.path}`, of: [t.mentor] }],
      }),
    ),
  ],
  curriculum: [
    after(
      (call, t) => topics(call, t.requires),
      (t) => ({ edits: [{ action: "add", name: t.name, requires: [t.requires] }] }),
    ),
    after(
      (call, t) => topics(call, t.from, t.to),
      (t) => ({ edits: [{ action: "link", from: t.from, to: t.to }] }),
    ),
    after(
      (call, t) => topics(call, t.name),
      (t) => ({ edits: [{ action: "rename", name: t.name, newName: t.newName }] }),
    ),
    after(
      (call, t) => topics(call, t.name, t.into),
      (t) => ({ edits: [{ action: "merge", name: t.name, into: t.into }] }),
    ),
  ],
  practice: [
    after(
      (call, t) => topics(call, t.topic),
      (t) => ({ results: [{ topic: t.topic, rating: "good" }] }),
    ),
    after(
      (call, t) =>
        topics(call, t.topic).then(() =>
          call("practice", { results: [{ topic: t.topic, misconception: t.resolved }] }),
        ),
      (t) => ({ results: [{ topic: t.topic, resolved: t.resolved }] }),
    ),
  ],
  skill_save: [
    (t) => ({ name: t.name, kind: "script", description: "Does", body: "pass" }),
    (t) => ({ name: t.name, kind: "env", description: "Holds", variables: [`${t.variables}=${t.variables}`] }),
    after(
      (call, t) =>
        Promise.all([
          skill(call, t.name, "skill"),
          ...[t.contains, t.related, t.unlink].map((name, at) => skill(call, name, at === 1 ? "skill" : "script")),
        ]).then(() => call("skill_save", { name: t.name, contains: [t.unlink] })),
      (t) => ({ name: t.name, contains: [t.contains], related: [t.related], unlink: [t.unlink] }),
    ),
  ],
  skill_pin: [
    after(
      (call, t) => skill(call, t.name),
      (t) => ({ name: t.name }),
    ),
  ],
  skill_unpin: [
    after(
      (call, t) => skill(call, t.name),
      (t) => ({ name: t.name }),
    ),
  ],
  secret_set: [(t) => ({ env: t.env, name: t.name, value: t.value })],
  import: [
    (t) => ({ text: memoryJsonl([{ ...entity(t.text, ["Keeps bees"]), entityType: t.text, [t.text]: t.text }]) }),
  ],
  keep: [
    after(fact, (t, id) => ({ ids: [id], text: t.text })),
    after(
      async (call, t) => known(call, t.to).then(() => link(call, { ...t.plain, from: t.from })),
      (t, id) => ({ ids: [id], to: t.to }),
    ),
  ],
  reject: [after(fact, (_, id) => ({ ids: [id] }))],
  project_create: [(t) => ({ name: t.name })],
  project_merge: [
    after(
      (call, t) => call("project_create", { name: t.name }).then(() => call("project_create", { name: t.into })),
      (t) => ({ name: t.name, into: t.into }),
    ),
  ],
  project_rename: [
    after(
      (call, t) => call("project_create", { name: t.name }),
      (t) => ({ name: t.name, newName: t.newName }),
    ),
  ],
  token_create: [
    after(
      (call, t) => call("project_create", { name: t.projects }),
      (t) => ({ role: "reader", projects: [t.projects] }),
    ),
  ],
  ...Object.fromEntries(
    ["memory", "knowledgegraph", "domain"].flatMap((profile) =>
      Object.entries(PLAIN_GRAPH).map(([tool, inputs]) => [`${profile}.${tool}`, inputs]),
    ),
  ),
  "knowledgegraph.add_tags": tagging,
  "knowledgegraph.remove_tags": tagging,
  "domain.update_entities": [after(fact, (t) => ({ updates: [{ name: t.name, entityType: "other" }] }))],
  "domain.update_relations": [
    after(
      (call, t) => known(call, t.newFrom, t.newTo).then(() => link(call, t)),
      (t) => ({ updates: [{ ...relation(t), newFrom: t.newFrom, newTo: t.newTo }] }),
    ),
  ],
  "domain.update_observations": [
    after(
      (call, t) => observed(call, t, t.content),
      (t) => ({ updates: [{ entityName: t.entityName, content: t.content, newContent: t.newContent }] }),
    ),
  ],
  "learning.add_node": [(t) => ({ concept: t.concept })],
  "learning.add_edge": [
    after(
      (call, t) => topics(call, t.source_concept, t.target_concept),
      (t) => ({ source_concept: t.source_concept, target_concept: t.target_concept, relation_type: "prerequisite" }),
    ),
  ],
  "learning.update_node": [
    after(
      (call, t) => topics(call, t.node_id),
      (t) => ({ node_id: t.node_id, quality: 4 }),
    ),
  ],
  "extraction.process_knowledge": [
    (t) => ({
      text: `Oskar Lind founded Fernwork. ${t.text}`,
      source: t.source,
      source_type: "note",
      source_date: "2026-01-01T00:00:00Z",
    }),
  ],
  "skills.nodes": [
    (t) => ({
      operation: "create",
      node_type: "SCRIPT",
      data: { id: t.data, name: t.data, description: "A", body: "pass", function_signature: t.data },
    }),
    after(
      (call, t) => node(call, t.node_id),
      (t) => ({ operation: "read", node_type: "KNOWLEDGE", node_id: t.node_id }),
    ),
    (t) => ({ operation: "list", node_type: "SKILL", filters: { name: t.filters } }),
  ],
  "skills.relationships": [
    after(
      (call, t) => node(call, t.source_id).then(() => node(call, t.target_id)),
      (t) => ({
        operation: "create",
        relationship_type: "RELATE_TO",
        source_id: t.source_id,
        target_id: t.target_id,
        properties: { [t.properties]: t.properties },
      }),
    ),
  ],
  "skills.env": [(t) => ({ operation: "create", name: t.name, variables: { [t.variables]: "a", B: t.variables } })],
};

/** The input, with the text at the path unless the marker is there already. */
function planted(input, [key, ...rest], marker: string, text: string) {
  if (key === "metadata") return { ...input, metadata: { [text]: [text] } };
  if (key === undefined) return JSON.stringify(input ?? "").includes(marker) ? input : text;
  const inner = planted(input?.[key], rest, marker, text);
  return key === "0" ? [inner] : { ...input, [key]: inner };
}

describe.each(databases)("erase on $name", ({ createDatabase }) => {
  test("leaves no byte of a marker that was planted in any text field of any operation", async () => {
    const db = await createDatabase();
    const env = { CAIRN_SECRET_KEY: Buffer.alloc(32, 7).toString("base64") };
    const app = await App.open(
      loadSettings({ db, home: scratchFolder(), embeddings: "none", log: "silent" }, env),
      env,
    );
    onTestFinished(() => app.close());
    const markers = new Map(["user", "client"].map((field) => [field, markerFor(field)]));
    const who = { user: markers.get("user"), client: markers.get("client"), connection: "test" };
    let calls = 0;
    async function call(name: string, input: object, role = "owner") {
      const keyed = { caller: { ...who, role }, idempotencyKey: name === "erase" ? undefined : `${calls++}` };
      const { result } = await app.call(OPERATIONS.get(name), input, keyed);
      if (result.success === false) throw new Error(JSON.stringify(result));
      return result;
    }
    await call("project_create", { name: "gated" });
    await call("policy", { project: "gated", name: "gated" });

    const untried = [];
    for (const [name, op] of OPERATIONS) {
      for (const path of textFields(z.toJSONSchema(op.input, { io: "input", unrepresentable: "any" }))) {
        const field = [name, ...path].join(".");
        if (NOT_CALLED.test(field)) continue;
        const marker = markerFor(field);
        const failures = [];
        const inputs = INPUTS[name] ?? [() => ({})];
        for (const make of inputs) {
          const turn = calls++;
          const text = (key) => `${key}_${turn}${key === path.findLast((step) => step !== "0") ? `_${marker}` : ""}`;
          const plain = { relationType: "knows", to: `other_${turn}` };
          const t = new Proxy({}, { get: (_, key) => (key === "plain" ? plain : text(key)) });
          try {
            const input = planted(await make(t, call), path, marker, `planted_${turn}_${marker}`);
            await call(name, input);
            if (name === "remember") await call(name, { ...input, project: "gated" }, "agent");
            break;
          } catch (error) {
            failures.push(error.message);
          }
        }
        markers.set(field, marker);
        if (failures.length === inputs.length && op.access !== "reader" && !NOT_TEXT.test(field))
          untried.push(`${field}: ${failures.join(" | ")}`);
      }
    }
    expect(untried, "Add an input with which these fields are accepted").toEqual([]);
    await app.runJobs({ once: true });

    const present = async (length: number) => {
      const stored = await storedText(db);
      return [...markers].filter(([, marker]) => stored.includes(marker.slice(-length))).map(([field]) => field);
    };
    expect((await present(11)).length).toBeGreaterThan(120);
    const asked = { words: [...markers.values()], allProjects: true };
    const preview = await call("erase", { ...asked, dryRun: true });
    const first = await call("erase", asked);
    expect([preview.erased, preview.altered]).toEqual([first.erased, first.altered]);

    // Only its owner may change a project's name, so erase lists those.
    expect(first.clean).toBe(false);
    expect(new Set(first.left.flatMap(({ table, columns }) => columns.map((column) => `${table}.${column}`)))).toEqual(
      new Set(["projects.name", "tokens.projects"]),
    );
    for (const { name } of (await call("project_list", {})).projects) {
      const caller = { client: "test", connection: "test", role: "owner" };
      if (name.includes("_zq")) await app.call(OPERATIONS.get("project_delete"), { name, confirm: true }, { caller });
    }
    expect(await present(8)).toEqual([]);
    const last = await call("erase", asked);
    expect([last.left, last.clean]).toEqual([[], db.startsWith("postgres") ? undefined : true]);
    const checks = await checkContents(app.runtime.db, derived, () => {});
    expect(checks.filter(({ status }) => status === "problem")).toEqual([]);
  }, 240_000);
});
