// What tests that are generated from the list of operations need: a project to work on, and an input for each one.
import { entity, memoryJsonl, remember } from "./graph.ts";

/** Fills a client's project. Every name and text holds `mark`, so that a leak can be seen in any reply. */
export async function seed(client, mark: string) {
  const [name, other, source] = [`Mira ${mark}`, `Oskar ${mark}`, `notes-${mark}`];
  await client.call("ingest", { source, text: `Tea is served at four. ${mark}` });
  const facts = await remember(
    client,
    { about: name, text: `Tea ${mark}` },
    { about: name, relation: "knows", to: other },
  );
  const { change } = await remember(client, { about: other, text: `Coffee ${mark}` });
  return { project: (await client.call("status")).project, name, source, fact: facts.ids[0], change };
}

/**
 * For each operation that is served over HTTP, an input that succeeds on a seeded project, using its ids wherever the
 * operation takes any. Each is given what `seed` returned, and may use the `owner` client to make what it needs.
 * A caller that uses one twice in a store, as the benchmark does, adds a different `turn` each time.
 */
const INPUTS = {
  remember: ({ fact }) => ({ facts: [{ about: "Ines", text: "Prefers water", replaces: fact }] }),
  chat_add: () => ({ source: "talk", items: [{ ref: "1", item: { role: "user" } }] }),
  chat_read: () => ({ source: "talk" }),
  chat_pop: () => ({ source: "talk" }),
  ingest: () => ({ source: "diary", text: "It rained all day." }),
  context: () => ({ prompt: "Who drinks tea?" }),
  recall: () => ({ query: "tea" }),
  open: ({ name }) => ({ names: [name] }),
  explore: ({ name }) => ({ from: name }),
  revise: ({ fact }) => ({ edits: [{ action: "correct", id: fact, text: "Prefers juice" }] }),
  forget: ({ fact }) => ({ ids: [fact] }),
  history: ({ fact }) => ({ about: fact }),
  journal: ({ fact }) => ({ about: fact }),
  undo: ({ change }) => ({ changes: [change] }),
  undo_preview: ({ change }) => ({ changes: [change] }),
  status: () => ({}),
  extract: ({ source }) => ({ source }),
  extract_next: () => ({}),
  extract_submit: async ({ project, turn = "" }, owner) => {
    const source = `unread${turn}`;
    await owner.call("ingest", { project, source, text: `Nothing happened today.${turn}` });
    return { page: (await owner.call("extract_next", { project, source })).page, quotes: [] };
  },
  extractions: () => ({}),
  cypher: () => ({ query: "MATCH (a)-[r]->(b) RETURN a, r, b" }),
  cypher_schema: () => ({}),
  study: () => ({}),
  progress: () => ({}),
  curriculum: () => ({ edits: [{ action: "add", name: "Tasting" }] }),
  practice: async ({ project }, owner) => {
    await owner.call("curriculum", { project, edits: [{ action: "add", name: "Brewing" }] });
    return { results: [{ topic: "Brewing", rating: "good" }] };
  },
  scheduler: () => ({ name: "sm2" }),
  study_overview: () => ({}),
  topic_map: () => ({}),
  topic_search: () => ({ query: "brew" }),
  topic: async ({ project }, owner) => {
    await owner.call("curriculum", { project, edits: [{ action: "add", name: "Steeping" }] });
    return { name: "Steeping" };
  },
  skill_save: () => ({ name: "pour", kind: "script", description: "Pours a cup", body: "pass" }),
  skill_get: () => ({}),
  skill_run: () => ({ code: "pass" }),
  skill_pin: async ({ project }, owner) => {
    await owner.call("skill_save", { project, name: "stir", kind: "script", description: "Stirs a cup", body: "pass" });
    return { name: "stir" };
  },
  skill_unpin: async ({ project }, owner) => {
    await owner.call("skill_save", { project, name: "sip", kind: "script", description: "Sips a cup", body: "pass" });
    await owner.call("skill_pin", { project, name: "sip" });
    return { name: "sip" };
  },
  skill_nodes: () => ({}),
  skill_node: async ({ project }, owner) => {
    await owner.call("skill_save", { project, name: "serving", kind: "skill", description: "Serves tea" });
    return { id: "serving" };
  },
  skill_runs: () => ({}),
  inbox: () => ({}),
  pairs: () => ({}),
  rules: () => ({}),
  tasks: () => ({}),
  briefing: () => ({ auto: true }),
  fact: ({ fact }) => ({ id: fact }),
  entity: ({ name }) => ({ name }),
  entities: () => ({}),
  neighbours: ({ name }) => ({ name }),
  change: ({ change }) => ({ id: change }),
  sources: () => ({}),
  document_list: () => ({ query: "tea" }),
  document_read: ({ source }) => ({ names: [source] }),
  document_write: () => ({ edits: [{ action: "put", name: "todo", text: "Buy milk\n" }] }),
  source: ({ source }) => ({ name: source }),
  source_versions: ({ source }) => ({ name: source }),
  source_restore: async ({ project, source }, owner) => {
    const { versions } = await owner.call("source_versions", { project, name: source });
    return { name: source, version: versions[0].id };
  },
  pulse: () => ({}),
  tidy: () => ({}),
  dismiss: ({ project, turn = "" }, owner) => falseAlarm(owner, project, `Kiln${turn}`),
  undismiss: async ({ project, turn = "" }, owner) => {
    const input = await falseAlarm(owner, project, `Loom${turn}`);
    await owner.call("dismiss", { project, ...input });
    return input;
  },
  demo: () => ({}),
  predicates: () => ({ single: ["works_at"] }),
  import: () => ({ text: memoryJsonl([entity("Lena", ["Keeps bees"])]) }),
  keep: ({ fact }) => ({ ids: [fact] }),
  reject: ({ fact }) => ({ ids: [fact], reason: "Not so" }),
  rejections: () => ({}),
  unreject: async ({ project, turn = "" }, owner) => {
    const { facts } = await owner.call("remember", { project, facts: [{ about: "Ines", text: `Owns a boat${turn}` }] });
    await owner.call("reject", { project, ids: [facts[0].id] });
    return { ids: [facts[0].id] };
  },
  pin: ({ fact }) => ({ ids: [fact] }),
  unpin: ({ fact }) => ({ ids: [fact] }),
  rule: ({ fact }) => ({ ids: [fact] }),
  unrule: ({ fact }) => ({ ids: [fact] }),
  erase: ({ fact }) => ({ ids: [fact] }),
  policy: () => ({ name: "open" }),
  project_list: () => ({}),
  project_create: ({ turn = "" }) => ({ name: `fresh${turn}` }),
  project_folders: () => ({ accept: true }),
  project_merge: async (_, owner) => ({
    name: await spareProject(owner, "to-merge"),
    into: await spareProject(owner, "merged-into"),
  }),
  project_rename: async ({ turn = "" }, owner) => ({
    name: await spareProject(owner, "to-rename"),
    newName: `renamed${turn}`,
  }),
  project_delete: async (_, owner) => ({ name: await spareProject(owner, "to-delete") }),
  secret_set: () => ({ env: "staging", name: "DSN", value: "not-a-real-one" }),
  export_user: () => ({}),
  erase_user: () => ({}),
  token_create: () => ({ role: "reader" }),
  token_list: () => ({}),
  token_revoke: async (_, owner) => ({ id: (await owner.call("token_create", { role: "reader" })).id }),
};

const spareProject = async (owner, name: string) => (await owner.call("project_create", { name })).name;

export const hasInput = (operation: string) => Object.hasOwn(INPUTS, operation);

export async function inputFor(operation: string, seeded, owner) {
  if (!hasInput(operation)) throw new Error(`Add an input for ${operation} to test/support/operations.ts.`);
  return INPUTS[operation](seeded, owner);
}

async function falseAlarm(owner, project: string, about: string) {
  const { facts } = await owner.call("remember", {
    project,
    facts: [{ about, text: "Is busy today", validFrom: "2020" }],
  });
  return { ids: [`stale-${facts[0].id}`] };
}
