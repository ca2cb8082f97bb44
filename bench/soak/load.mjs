// The calls of the mix. Every write changes several rows, so that half of one would show.
import { commonWords, properNames, vocabulary } from "../vocabulary.mjs";

const range = (count) => Array.from({ length: count }, (_, index) => index);
const TEAMS = range(8).map((index) => `Team ${index}`);
const TOPICS = range(30).map((index) => `Topic ${index}`);
const WHOLE = { maxTokens: 100_000 };

const QUERIES = [
  "MATCH (:Entity)-[:member_of]->(t) RETURN t.name, count(*)",
  "MATCH (p:Entity)-[:works_at]->(c) RETURN p.name, c.name LIMIT 20",
  "MATCH ({name: 'Team 0'})<-[:member_of]-(n)-[:HAS_FACT]->(f) RETURN n.name, f.text LIMIT 50",
];

const textOf = ({ text, relation, to }) => text ?? `${relation} ${to}`;

/** The entities' own facts in an `open` result, as sorted text. It also gives others' facts that may outdate them. */
const factsIn = ({ entities }) =>
  entities.flatMap(({ name, facts }) => facts.filter(({ about }) => about === name).map(textOf)).sort();

const readFacts = (names) => async (call) => factsIn(await call("open", { names, ...WHOLE }));

export class Load {
  #random;
  #ledger;
  #serial = 0;

  constructor(random, ledger) {
    this.#random = random;
    this.#ledger = ledger;
  }

  /** What the calls refer to. */
  async prepare(call) {
    await call("remember", { facts: TEAMS.map((about) => ({ about, type: "team", text: "Meets on Monday" })) });
    const topic = (name, index) => ({ action: "add", name, requires: index > 2 ? [TOPICS[index - 3]] : [] });
    await call("curriculum", { edits: TOPICS.map(topic) });
  }

  /** Makes one call. `import` is no MCP tool, so only an HTTP server gets it. */
  next(member, { writesOnly = false } = {}) {
    const reads = { recall: 20, open: 14, cypher: 4 };
    const writes = { remember: 24, revise: 8, forget: 6, undo: 8, practice: 8, ingest: 5 };
    const weights = { ...writes, ...(member.kind === "http" && { import: 3 }), ...(!writesOnly && reads) };
    const choices = Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name));
    return this[this.#random.pick(choices)](member);
  }

  /** A sentence that no other is like. */
  #text() {
    const words = range(this.#random.between(4, 9)).map(() => this.#random.pickRanked(vocabulary));
    return `${words.join(" ")} ${++this.#serial}`;
  }

  #note(usable) {
    return this.#random.pick(this.#ledger.settled("note").filter(usable));
  }

  /** Writes to a note, and keeps what undoing that must bring back. `ids` gives the id of each text, where known. */
  async #edit(member, note, state, operation, input) {
    const before = { state: note.state, ids: note.ids };
    const result = await this.#ledger.write(member, note, state.toSorted(), operation, input);
    if (result) note.last = { change: result.change, ...before };
    return result;
  }

  /** Two of a note's facts whose ids are known. */
  #twoFacts() {
    const known = ({ state, ids }) => state.filter((text) => ids[text]);
    const note = this.#note((one) => known(one).length >= 2);
    const texts = note && known(note).slice(0, 2);
    return (
      note && { note, ids: texts.map((text) => note.ids[text]), rest: note.state.filter((t) => !texts.includes(t)) }
    );
  }

  async remember(member) {
    const name = `Note ${++this.#serial}`;
    const known = this.#random.next() < 0.5 && this.#note(({ state }) => state.length < 30);
    const note = known || this.#ledger.add({ kind: "note", name, state: [], ids: {}, read: readFacts([name]) });
    const texts = range(this.#random.between(2, 5)).map(() => this.#text());
    const links = known ? [] : [{ relation: "member_of", to: this.#random.pick(TEAMS) }];
    const facts = [...texts.map((text) => ({ text })), ...links].map((fact) => ({ about: note.name, ...fact }));
    const state = [...note.state, ...facts.map(textOf)];
    const result = await this.#edit(member, note, state, "remember", { facts });
    if (result) note.ids = { ...note.ids, ...Object.fromEntries(texts.map((text, n) => [text, result.facts[n].id])) };
  }

  revise(member) {
    const chosen = this.#twoFacts();
    if (!chosen) return this.remember(member);
    const edits = chosen.ids.map((id) => ({ action: "correct", id, text: this.#text() }));
    return this.#edit(member, chosen.note, [...chosen.rest, ...edits.map(({ text }) => text)], "revise", { edits });
  }

  forget(member) {
    const chosen = this.#twoFacts();
    return chosen ? this.#edit(member, chosen.note, chosen.rest, "forget", { ids: chosen.ids }) : this.remember(member);
  }

  undo(member) {
    const note = this.#note(({ last }) => last);
    if (!note) return this.remember(member);
    const { change, state, ids } = note.last;
    Object.assign(note, { ids, last: undefined });
    return this.#ledger.write(member, note, state, "undo", { changes: [change] });
  }

  /** Whichever process acknowledged a write, every other must show it at once. */
  async open(member) {
    const note = this.#note(Boolean);
    if (!note) return;
    note.busy = true;
    const result = await this.#ledger.call(member, "open", { names: [note.name], ...WHOLE });
    note.busy = false;
    if (result) this.#ledger.compare(note, factsIn(result));
  }

  recall(member) {
    return this.#ledger.call(member, "recall", {
      query: range(3)
        .map(() => this.#random.pick(commonWords))
        .join(" "),
    });
  }

  cypher(member) {
    return this.#ledger.call(member, "cypher", { query: this.#random.pick(QUERIES) });
  }

  /** A student reviews the same three topics at each sitting, a day apart. The state is their counts of reviews. */
  practice(member) {
    const known = this.#random.next() < 0.8 && this.#random.pick(this.#ledger.settled("student"));
    const student = known || this.#ledger.add(this.#student());
    const results = student.topics.map((topic) => ({ topic, rating: this.#random.pick(["again", "good", "easy"]) }));
    const at = new Date(Date.UTC(2024, 0, 1 + student.state[0], 12)).toISOString();
    const state = student.state.map((reviews) => reviews + 1);
    return this.#ledger.write(member, student, state, "practice", { student: student.name, results, at });
  }

  #student() {
    const name = `Student ${++this.#serial}`;
    const first = this.#random.between(0, TOPICS.length - 3);
    const topics = TOPICS.slice(first, first + 3);
    const read = async (call) => (await call("progress", { student: name, topics })).topics.map((one) => one.reviews);
    return { kind: "student", name, topics, state: [0, 0, 0], read };
  }

  /** The state is the passages, and the fact that a job must draw from each. */
  ingest(member) {
    const source = `chat-${++this.#serial}`;
    const people = range(3).map(() => `Oskar ${properNames[++this.#serial % properNames.length]}owski`);
    const messages = people.map((name, n) => ({ ref: `${n}`, speaker: "Mira", text: `${name} works at Brightloom.` }));
    async function read(call) {
      const stored = await call("source", { name: source }).catch((error) => {
        if (!/no source/i.test(error.message)) throw error;
      });
      return { passages: stored?.passages.length ?? 0, facts: await readFacts(people)(call) };
    }
    const subject = this.#ledger.add({ name: source, state: { passages: 0, facts: [] }, read });
    const state = { passages: people.length, facts: people.map(() => "works_at Brightloom") };
    return this.#ledger.write(member, subject, state, "ingest", { source, messages, extract: true });
  }

  /** It is acknowledged once it is queued, and a job must then store all of it. */
  import(member) {
    const name = `Import ${++this.#serial}`;
    const records = range(25).map((n) => ({
      type: "entity",
      name: `${name} item ${n}`,
      entityType: "item",
      observations: [this.#text()],
    }));
    const subject = this.#ledger.add({ name, state: [], read: readFacts(records.map((record) => record.name)) });
    const text = records.map((record) => JSON.stringify(record)).join("\n");
    const state = records.flatMap(({ observations }) => observations).sort();
    return this.#ledger.write(member, subject, state, "import", { text, format: "memory" });
  }
}
