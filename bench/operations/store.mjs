// A store that is skewed as real ones become. Every part of it grows with `size`, the number of entities.
import { writeFileSync } from "node:fs";
import { inventGraph, inventObservation, toJsonl } from "../graph.mjs";
import { Random } from "../random.mjs";

export const HUB = "Mira Voss";
export const BIG_SOURCE = "handbook";

export const describeStore = (size) =>
  `${size} entities; a hub with ${size / 4} facts and ${size / 4} links; ${size / 10} small writes, and a fact corrected ` +
  `${size / 100} times; a source of ${size / 2} paragraphs, ${size / 20} of them quoted, and ${size / 40} small ones; ` +
  `${size / 20} topics; and ${size / 100} each of skills, rejections and other projects`;

/** Fills a store through the library, and gives what the operations' inputs refer to. */
export async function fillStore(workspace, { call }, size) {
  const random = new Random("skewed store");
  const times = (share, make) => Array.from({ length: size / share }, (_, at) => make(at));
  const sentence = () => inventObservation(random);
  const repeat = async (share, name, make) => {
    const results = [];
    for (const input of times(share, make)) results.push(await call(name, input));
    return results;
  };

  const graph = inventGraph(size);
  const names = graph.entities.map(({ name }) => name);
  graph.entities.push({ name: HUB, entityType: "person", observations: times(4, sentence) });
  const link = (at) => (at % 2 ? { from: HUB, to: names[at] } : { from: names[at], to: HUB });
  graph.relations.push(...times(4, (at) => ({ ...link(at), relationType: "knows" })));
  const file = workspace.path("skewed.jsonl");
  writeFileSync(file, toJsonl(graph));
  const { change: bigChange } = await call("import", { file });

  const quotes = times(2, sentence);
  const text = quotes.map((quote) => `${quote}. ${sentence()}. ${sentence()}.`).join("\n\n");
  await call("ingest", { source: BIG_SOURCE, text });
  const quoted = times(20, (at) => ({ about: names[at], text: sentence(), quote: quotes[at * 10] }));
  await call("remember", { source: BIG_SOURCE, facts: quoted });
  await repeat(40, "ingest", (at) => ({ source: `note-${at}`, text: `${sentence()}.` }));

  const about = (at) => (at % 2 ? HUB : random.pick(names));
  const written = await repeat(10, "remember", (at) => ({ facts: [{ about: about(at), text: sentence() }] }));
  const ids = written.map(({ facts }) => facts[0].id);
  await repeat(100, "reject", (at) => ({ ids: [ids[at + 2]] }));
  await repeat(100, "revise", () => ({ edits: [{ action: "correct", id: ids[1], text: sentence() }] }));

  const topic = (at) => `Topic ${at}`;
  const requires = (at) => (at > 0 ? [topic(random.between(Math.max(0, at - 50), at - 1))] : []);
  await call("curriculum", { edits: times(20, (at) => ({ action: "add", name: topic(at), requires: requires(at) })) });
  await call("practice", { results: times(40, (at) => ({ topic: topic(at), rating: "good" })) });
  await repeat(100, "skill_save", (at) => ({
    name: `tool_${at}`,
    kind: "script",
    description: sentence(),
    body: "pass",
  }));

  const { project } = await call("status", {});
  for (const name of times(100, (at) => `team-${at}`)) {
    await call("project_create", { name });
    await call("remember", { project: name, facts: [{ about: "Rota", text: sentence() }] });
  }
  return { project, bigChange, corrected: ids[1], leaf: names.at(-1), goal: topic(size / 20 - 1) };
}
