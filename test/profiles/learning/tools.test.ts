import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect, textOf } from "../../support/connect.ts";
import { databases } from "../../support/databases.ts";
import { entity, range, relation, subjects } from "../../support/graph.ts";
import { openProfile } from "../../support/knowledgegraph.ts";
import { openTutor } from "../../support/learning-server.ts";
import { parseMermaid } from "../../support/mermaid.ts";
import { actAs } from "../../support/owner.ts";
import { readTranscript, sharedTest } from "../../support/shared.ts";

const ids = (nodes) => nodes.map(({ id }) => id);
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?$/;

/** A result without what may differ from the recording: times, free wording, and the order of walks. */
function comparable(result) {
  const walked = "center_node" in result || "target_node" in result;
  const plain = JSON.stringify(result, function (key, value) {
    if (key.endsWith("_at")) return value && TIME.test(value);
    if (["message", "error", "reason"].includes(key) || (key === "description" && "query_type" in this))
      return typeof value;
    if (key === "nodes" && walked) return value.toSorted((a, b) => a.id.localeCompare(b.id));
    if (key !== "mermaid") return value;
    const lines = value.split("\n");
    const boxes = lines.filter((line) => line.includes(":::")).sort();
    return lines.map((line) => (line.includes(":::") ? boxes.shift() : line));
  });
  return JSON.parse(plain);
}

describe.each(databases)("the learning profile on $name", ({ createDatabase }) => {
  const start = async () => openTutor(await createDatabase());

  sharedTest("answers the recording as the original did, but for its faults", async () => {
    const server = await connect({ db: await createDatabase(), profile: "learning", env: { PORT: "1" } });
    expect(server.client.getServerVersion().name).toBe("Knowledge Graph");
    expect(server.tools.map(({ annotations }) => annotations)).toEqual(range(7).map(() => undefined));
    const withMastery = (result, mastery_level) => ({ ...result, node: { ...result.node, mastery_level } });
    const edge = { source_id: "fractions", target_id: "linear_equations", relation_type: "prerequisite" };
    const refused = () => ({ success: false, error: "" });
    const corrected = {
      41: (result) => {
        const lines = new Set(result.mermaid.replace(",hasMisconception", "").split("\n"));
        const mermaid = [...lines, "    class linear_equations hasMisconception"].join("\n");
        return { ...result, node_count: 6, edge_count: 5, mermaid };
      },
      42: refused,
      43: (result) => withMastery(result, 0.24),
      44: (result) => withMastery(result, 0),
      45: () => ({
        success: true,
        edge: { ...edge, strength: 1, reasoning: null, created_at: "2025-01-01T00:00:00" },
        message: "",
      }),
      46: refused,
    };

    const calls = readTranscript("learning");
    expect(calls).toHaveLength(46);
    for (const [index, { tool, arguments: input, result, compare }] of calls.entries()) {
      const reply = await server.result(tool, input);
      const expected = compare === "skip" ? corrected[index + 1](result) : result;
      expect(reply.isError, textOf(reply)).toBeFalsy();
      expect(JSON.parse(textOf(reply))).toEqual(reply.structuredContent);
      expect(comparable(reply.structuredContent), `line ${index + 1}`).toEqual(comparable(expected));
      if (expected.mermaid) await parseMermaid(reply.structuredContent.mermaid);
    }
    expect(await server.refusal("add_node", {})).toContain("concept");
    expect(await server.refusal("update_node", { node_id: "ratios", quality: "good" })).toContain("quality");
  });

  test("refuses bad values by name, and writes nothing", async () => {
    const tutor = await start();
    await tutor.add("A", "B", "C");
    await tutor.link("A", "B");
    await tutor.link("B", "C");
    const before = await tutor.call("read_subgraph", { center_node: "A" });
    const edge = { source_concept: "A", target_concept: "C", relation_type: "builds_on" };
    const cases = [
      ["add_node", { concept: "Other", node_id: "a" }, '"a"'],
      ["add_node", { concept: "D", difficulty: -0.1 }, "-0.1"],
      ["add_edge", { ...edge, strength: 2 }, "2"],
      ["add_edge", { ...edge, target_concept: "Nowhere" }, "Nowhere"],
      ["add_edge", { ...edge, relation_type: "needs" }, "needs"],
      ["add_edge", { ...edge, target_concept: "B", relation_type: "prerequisite" }, "prerequisite"],
      ["add_edge", { ...edge, target_concept: "A", relation_type: "prerequisite" }, "A"],
      ["add_edge", { source_concept: "C", target_concept: "A", relation_type: "prerequisite" }, "cycle"],
      ["update_node", { node_id: "A", mastery_level: 0.5, quality: 6 }, "6"],
      ["update_node", { node_id: "A", quality: 4, mastery_recall: 1.01 }, "1.01"],
      ["query_graph", { query_type: "easy" }, "easy"],
      ["query_graph", { query_type: "all_nodes", node_id: "Nowhere" }, "Nowhere"],
      ["query_graph", { query_type: "prerequisites", node_id: "" }, "node_id"],
      ["read_subgraph", { center_node: "A", direction: "up" }, "up"],
      ["read_subgraph", { center_node: "A", output_format: "svg" }, "svg"],
      ["get_learning_path", { target_concept: "Nowhere" }, "Nowhere"],
    ] as const;
    for (const [tool, input, named] of cases) expect(await tutor.refusal(tool, input)).toContain(named);
    expect(await tutor.call("read_subgraph", { center_node: "A" })).toEqual(before);
    expect(await tutor.nodes()).toHaveLength(3);

    await tutor.link("A", "C");
    await tutor.link("A", "A", "related_to");
    const lenient = { query_type: "all_nodes", limit: "2", domain: "", node_id: null, colour: "red" };
    expect((await tutor.call("query_graph", lenient)).count).toBe(2);
  });

  test("keeps apart names that share a slug, and names and tags as they were given", async () => {
    const tutor = await start();
    const names = ["C", "C++", "C#", "数学", "物理", " Passé Composé "];
    await tutor.add(...names);
    for (const [index, name] of names.entries()) await tutor.update(name, { mastery_level: index / 10 });
    const twin = { concept: "C", node_id: "vitamin", tags: [" b", "a", "a"], description: "", domain: "food" };
    const { node_id: id, ...fields } = twin;
    expect((await tutor.call("add_node", twin)).node).toMatchObject({ id, ...fields });

    expect((await tutor.nodes()).map((node) => [node.id, node.concept, node.mastery_level])).toEqual(
      [
        ["pass_compos", " Passé Composé ", 0.5],
        ["c", "C", 0],
        ["vitamin", "C", 0],
        ["c_2", "C++", 0.1],
        ["c_3", "C#", 0.2],
        ["node", "数学", 0.3],
        ["node_2", "物理", 0.4],
      ].toSorted((a, b) => Buffer.compare(Buffer.from(a[1]), Buffer.from(b[1]))),
    );
    expect((await tutor.update("c++!", {})).id).toBe("c_2");
    await tutor.refusal("update_node", { node_id: "化学" });
  });

  test("lets given mastery win, keeps lone notes, and caps intervals", async () => {
    const tutor = await start();
    await tutor.add("A", "B");
    expect((await tutor.update("A", { quality: 2 })).mastery_level).toBe(0);
    expect((await tutor.update("A", { quality: 5, mastery_level: 0.29 })).mastery_level).toBe(0.29);
    expect((await tutor.update("A", { notes: "Asked for a break" })).review_count).toBe(2);
    expect(await tutor.reviews()).toContainEqual(
      expect.objectContaining({ notes: "Asked for a break", quality: null }),
    );
    expect((await tutor.call("read_subgraph", { center_node: "A" })).mermaid).toContain('a["A (29%)"]');

    for (const _ of range(16)) await tutor.update("B", { quality: 5 });
    expect(await tutor.update("B", { quality: 5 })).toMatchObject({
      interval_days: 36500,
      next_review_at: expect.stringMatching(TIME),
    });
  });

  test("follows only prerequisites, to any depth, and breaks ties by creation", async () => {
    const tutor = await start();
    const chain = range(13).map((index) => `s${index}`);
    await tutor.add("Zeal", ...chain.toReversed(), "Aside");
    for (const index of range(12)) await tutor.link(chain[index], chain[index + 1]);
    await tutor.link("Aside", "s12", "builds_on");
    expect(ids(await tutor.nodes("ready_to_learn"))).toEqual(["zeal", "s0", "aside"]);
    await tutor.update("s0", { mastery_level: 0.8 });

    const path = await tutor.call("get_learning_path", { target_concept: "s12", include_mastered: true });
    expect([ids(path.path), ids(path.gaps)]).toEqual([chain, chain.slice(1)]);
    expect(path).toMatchObject({ total_prerequisites: 12, gaps_count: 12, ready: false });
    expect((await parseMermaid(path.mermaid)).edges).toHaveLength(12);
    expect((await tutor.call("get_learning_path", { target_concept: "s1" })).ready).toBe(true);
    const listed = await tutor.call("query_graph", { query_type: "prerequisites", node_id: "s12", domain: "x" });
    expect([listed.nodes.length, listed.edges.length, listed.total_count]).toEqual([10, 12, 13]);
  });

  test("walks a subgraph breadth first, and marks and recommends what is due", async () => {
    const tutor = await start();
    await tutor.add("Hub", "In", "Out", "Far");
    await tutor.link("Hub", "Out", "contradicts");
    await tutor.link("In", "Hub");
    await tutor.link("In", "Out", "parent_of");
    await tutor.link("Out", "Far", "builds_on");
    const walk = async (input: object) => {
      const { nodes, edges } = await tutor.call("read_subgraph", { center_node: "Hub", ...input });
      return [ids(nodes).join(), edges.map((edge) => `${edge.source_id}>${edge.target_id}`).join()];
    };
    expect(await walk({ depth: -1 })).toEqual(["hub", ""]);
    expect(await walk({ depth: 1 })).toEqual(["hub,in,out", "in>hub,hub>out"]);
    expect(await walk({ depth: 1e9 })).toEqual(["hub,in,out,far", "in>hub,hub>out,in>out,out>far"]);
    expect(await walk({ direction: "upstream" })).toEqual(["hub,in", "in>hub"]);
    expect(await walk({ direction: "downstream" })).toEqual(["hub,out,far", "hub>out,out>far"]);

    await tutor.update("Out", { quality: 3, misconception_detected: "Takes it for in" });
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 2 * 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    const { mermaid } = await tutor.call("read_subgraph", { center_node: "Hub" });
    const out = (await parseMermaid(mermaid)).nodes.find(({ id }) => id === "out");
    expect(out.classes).toEqual(["learning", "needsReview", "hasMisconception"]);
    const { recommendations } = await tutor.call("query_graph", { query_type: "next_recommended" });
    expect(recommendations.map(({ id, priority }) => `${id} ${priority}`)).toEqual(["out 1", "in 2", "far 3"]);
    expect((await tutor.call("get_statistics")).concepts_due_for_review).toBe(1);
  });

  test("writes what recall finds, undo takes back, other profiles keep, and a policy stops", async () => {
    const db = await createDatabase();
    const [tutor, owner] = [await openTutor(db), await actAs("owner", db)];
    const description = "Parts of a whole";
    await tutor.call("add_node", { concept: "Fractions", description, domain: "maths", tags: ["number"] });
    await tutor.add("Ratios");
    const edge = { source_concept: "Fractions", target_concept: "Ratios", relation_type: "prerequisite" };
    await tutor.call("add_edge", { ...edge, strength: 0.7, reasoning: "Written alike" });
    await tutor.update("Fractions", { quality: 4, mastery_recall: 0.9, misconception_detected: "Adds denominators" });
    const whole = () => tutor.call("read_subgraph", { center_node: "Ratios" });
    const before = await whole();
    expect(await subjects(owner, "parts of a whole")).toContain("Fractions");

    await tutor.update("Fractions", { quality: 1, difficulty: 0.9, misconception_detected: "Flips them" });
    await owner.call("undo", { changes: [(await owner.call("history")).changes[0].id] });
    expect(await whole()).toEqual(before);

    for (const profile of ["memory", "domain", "knowledgegraph"]) {
      const env = { MEMORY_FILE_PATH: "", KNOWLEDGEGRAPH_SQLITE_PATH: ":memory:" };
      const other = await openProfile({ db, profile, project: "personal", env });
      await other.say("create_entities", { entities: [entity("Fractions", ["Ignored"])] });
      await other.say("create_relations", { relations: [relation("Fractions", "prerequisite", "Ratios")] });
      await other.say("add_observations", { observations: [{ entityName: "Fractions", contents: [profile] }] });
      await other.say("delete_observations", { deletions: [{ entityName: "Fractions", observations: [profile] }] });
      if (profile === "domain")
        await other.say("update_entities", { updates: [{ name: "Fractions", entityType: "idea", subdomain: "x" }] });
    }
    expect(await whole()).toEqual(before);

    for (const policy of ["gated", "readonly"]) {
      await owner.call("policy", { name: policy });
      await expect(tutor.say("add_node", { concept: "Decimals", description })).rejects.toThrow(policy);
      await expect(tutor.say("add_node", { concept: "Decimals" })).rejects.toThrow(policy);
      await expect(tutor.say("add_edge", { ...edge, relation_type: "builds_on" })).rejects.toThrow(policy);
      await expect(tutor.say("update_node", { node_id: "Ratios", quality: 5 })).rejects.toThrow(policy);
    }
    expect(await whole()).toEqual(before);
  });
});
