// What is timed: each operation of the catalog with the input that the tests give it, then with those that meet the skew.
import { loadInternals } from "../vectors/internals.mjs";
import { BIG_SOURCE, HUB } from "./store.mjs";

async function newUser({ turn }, owner) {
  const project = `users/${turn}`;
  await owner.call("remember", { project, facts: [{ about: "User", text: "Keeps bees" }] });
  return { project };
}

/** Operations that use this machine's files or an app's user, which the tests' inputs leave out. */
const OWN_INPUTS = {
  export_user: newUser,
  erase_user: newUser,
  export: ({ file }) => ({ file: `${file}.jsonl` }),
  backup: ({ file }) => ({ file: `${file}.db` }),
  copy: ({ file }) => ({ to: `${file}.db` }),
  reindex: () => ({}),
  secret_rekey: () => ({}),
  follow: ({ notes }) => ({ path: notes() }),
  unfollow: async ({ notes }, owner) => ({ path: (await owner.call("follow", { path: notes() })).path }),
};

const LEFT_OUT = {
  index: "needs a model",
  restore: "replaces the store that the others use",
  skill_run: "takes the time of Python and its sandbox",
};

const edit = (fields) => ({ edits: [fields] });

/** By operation, and then by what the call meets. */
const SKEWED = {
  remember: {
    "on the hub": ({ turn }) => ({ facts: [{ about: HUB, text: `Ran ${turn} kilometres` }] }),
    "of a link to the hub": ({ leaf }) => ({ facts: [{ about: leaf, relation: "admires", to: HUB }] }),
  },
  ingest: { "onto the big source": ({ turn }) => ({ source: BIG_SOURCE, text: `Appendix ${turn}.` }) },
  recall: { "of the hub": () => ({ query: HUB }), "as a briefing": () => ({}) },
  open: {
    "of a leaf": ({ leaf }) => ({ names: [leaf] }),
    "of a misspelt name": () => ({ names: ["Mria Vos"] }),
    "of the big source": () => ({ source: BIG_SOURCE }),
    "with ended facts": () => ({ names: [HUB], ended: true }),
  },
  explore: {
    "to depth 3": () => ({ from: HUB, depth: 3 }),
    "for a path": ({ leaf }) => ({ from: leaf, to: HUB }),
  },
  revise: {
    "to rename the hub": () => edit({ action: "rename", name: HUB, newName: "Mira Lind" }),
    "to tag the hub": () => edit({ action: "tag", name: HUB, addTags: ["staff"] }),
    "to merge into the hub": ({ leaf }) => edit({ action: "merge", name: leaf, into: HUB }),
  },
  forget: { "of a leaf": ({ leaf }) => ({ names: [leaf] }), "of the hub": () => ({ names: [HUB] }) },
  history: {
    "of the project": () => ({}),
    "of the hub": () => ({ about: HUB }),
    "of a much corrected fact": ({ corrected }) => ({ about: corrected }),
    "of an idle writer": () => ({ writer: "nobody" }),
  },
  change: { "of the import": ({ bigChange }) => ({ id: bigChange }) },
  entity: { "of a leaf": ({ leaf }) => ({ name: leaf }) },
  entities: { "by prefix": () => ({ prefix: "Mi" }), "by type": () => ({ types: ["person"] }) },
  neighbours: { "of the project": () => ({}) },
  study: { "for a goal": ({ goal }) => ({ goal }) },
  erase: { "of a word": () => ({ words: ["zebrafinch"] }) },
  export: { "as a memory file": ({ file }) => ({ format: "memory", file: `${file}.jsonl` }) },
};

/** `cases` are `{ op, label, input }`, and `untimed` says why an operation has none. */
export async function loadCases() {
  const { operations, nativeInterface, TOOLSETS, hasInput, inputFor } = await loadInternals({
    "catalog.ts": "operations, nativeInterface",
    "settings/settings.ts": "TOOLSETS",
    "../test/support/operations.ts": "hasInput, inputFor",
  });
  const usual = ({ name }) => OWN_INPUTS[name] ?? (hasInput(name) && ((...given) => inputFor(name, ...given)));
  const cases = operations
    .filter((op) => usual(op) && !LEFT_OUT[op.name])
    .flatMap((op) => [
      { op, label: `\`${op.name}\``, input: usual(op) },
      ...Object.entries(SKEWED[op.name] ?? {}).map(([what, input]) => ({ op, label: `\`${op.name}\` ${what}`, input })),
    ]);
  const untimed = operations
    .filter((op) => !cases.some((one) => one.op === op))
    .map(({ name }) => ({ name, reason: LEFT_OUT[name] }));
  return { cases, untimed, operations, toolsets: TOOLSETS, tools: nativeInterface(TOOLSETS).tools };
}
