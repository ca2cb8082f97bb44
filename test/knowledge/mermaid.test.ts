import fc from "fast-check";
import { expect, test } from "vitest";
import { pathDiagram, subgraphDiagram } from "../../src/features/learning/diagram.ts";
import { LINKS } from "../../src/features/learning/topic.ts";
import { createSqliteFile } from "../support/databases.ts";
import { exported } from "../support/exports.ts";
import { parseMermaid } from "../support/mermaid.ts";
import { actAs } from "../support/owner.ts";

const NAMES = [
  ..."end graph flowchart subgraph style linkStyle class classDef default interpolate click call href".split(" "),
  ..."_self _blank _parent _top accTitle constructor __proto__ v o x n_end wind_direction LR TB_test".split(" "),
  ...["a-b", "a_b", "a b", "a_b_2", "2nd", "n_2nd", "数学", "物理", "🙂", "C#", "R&D; more", "#35;", "a|b", "{x}"],
  ...['say "hi"]', "`code`", "<img src=x>", "two\r\nlines", "a --> b", "%% note", "$$x$$", "C:\\new", "fa:fa-car"],
  ...["direction LR", "direction\t TB", "style:#f00;", "style a:<b", "classDef x:$$", "a@{ shape: circle }"],
  "%%{init: {'theme': 'dark'}}%%",
];
const pairs = NAMES.slice(1).map((to, index) => ({ from: NAMES[index], to }));

test("the parser used here refuses a broken diagram", async () => {
  await expect(parseMermaid('graph TD\n    end["x"] --> a')).rejects.toThrow(/Parse error/);
});

test("learning diagrams show every awkward name as text, in a box of its own", async () => {
  const topics = NAMES.map((name) => ({ id: name, name, mastery: 0.125, due: true, hasMisconception: true }));
  const links = pairs.map((pair, index) => ({ ...pair, type: LINKS[index % LINKS.length] }));
  const shown = (name: string) => `${name.replaceAll('"', "'").replace("]", ")").replace("\r\n", " ")} (12%)`;
  for (const diagram of [subgraphDiagram(topics, links), pathDiagram(topics, links, "end")]) {
    const { nodes, edges, config } = await parseMermaid(diagram);
    expect(config).toEqual({});
    expect(nodes.map(({ label }) => label)).toEqual(NAMES.map(shown));
    expect(edges).toMatchObject(nodes.slice(1).map(({ id }, index) => ({ from: nodes[index].id, to: id })));
    expect(nodes[NAMES.indexOf("a_b")].id).toBe("a_b");
  }
});

test("learning diagrams show any mixture of Mermaid's own signs as text", async () => {
  const signs = fc.constantFrom(
    ..."style classDef direction LR end fa fa- n 1 : ; # < ` % $ \\ { } & @ | - _".split(" "),
    " ",
  );
  const names = fc.uniqueArray(fc.string({ unit: signs, minLength: 1, maxLength: 6 }), {
    minLength: 300,
    maxLength: 300,
  });
  const topics = fc.sample(names, { seed: 1, numRuns: 1 })[0].map((name) => ({ id: name, name, mastery: 0 }));
  const links = topics.slice(1).map(({ id }, index) => ({ from: topics[index].id, to: id }));
  const { nodes, edges } = await parseMermaid(pathDiagram(topics, links, ""));
  expect(nodes.map(({ label }) => label)).toEqual(topics.map(({ name }) => `${name.trimStart()} (0%)`.trim()));
  expect(edges).toHaveLength(links.length);
});

test("the diagrams of explore and export show awkward names as text too", async () => {
  const cairn = await actAs("owner", createSqliteFile());
  await cairn.call("remember", {
    facts: NAMES.map((name, index) => ({ about: "Hub", relation: name, to: `${name} ${index}` })),
  });
  const explored = await cairn.call("explore", { from: "Hub", depth: 1, format: "mermaid", maxTokens: 20_000 });
  for (const diagram of [explored.mermaid, (await exported(cairn, "mermaid")).text]) {
    const { nodes, edges, config } = await parseMermaid(diagram);
    expect(config).toEqual({});
    const names = ["Hub", ...NAMES.map((name, index) => `${name} ${index}`)];
    expect(nodes.map(({ label }) => label).sort()).toEqual(names.sort());
    expect(edges).toHaveLength(NAMES.length);
  }
});
