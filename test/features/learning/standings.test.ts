import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Random } from "../../../bench/random.mjs";
import { CairnError } from "../../../src/base/errors.ts";
import { queryTopics } from "../../../src/features/learning/index.ts";
import { openCurriculum } from "../../support/curriculum.ts";
import { databases } from "../../support/databases.ts";
import { range } from "../../support/graph.ts";
import { actAs } from "../../support/owner.ts";
import { scratchFolder } from "../../support/scratch.ts";

const STUDENTS = ["", "Ines", "Oskar"];
const DAY = 86_400_000;
const NOW = Date.UTC(2026, 2, 10, 12);

/** The indexed lists, worked out from the whole of the tables. */
function naively({ topics, facts, progress }, student: string, domain?: string) {
  const all = new Set(topics.map((row) => row.entity_id));
  const own = new Map(progress.filter((row) => row.student === student).map((row) => [row.entity_id, row]));
  const links = facts.filter(
    (fact) =>
      fact.predicate === "prerequisite" && !fact.valid_until && all.has(fact.subject_id) && all.has(fact.object_id),
  );
  const mastery = (id) => own.get(id)?.mastery ?? 0;
  const due = (id) => own.get(id)?.due_at ?? Number.POSITIVE_INFINITY;
  const blocks = (id) => new Set(links.filter((link) => link.subject_id === id).map((link) => link.object_id)).size;
  const isOpen = (id) => links.every((link) => link.object_id !== id || mastery(link.subject_id) >= 0.8);
  const ids = topics.filter((row) => !domain || row.domain === domain).map((row) => row.entity_id);
  const list = (keeps, key) => ids.filter(keeps).sort((a, b) => key(a) - key(b) || a - b);
  return {
    ready_to_learn: list((id) => mastery(id) < 0.8 && isOpen(id), mastery),
    knowledge_gaps: list(
      (id) => mastery(id) < 0.6 && blocks(id) > 0,
      (id) => -blocks(id),
    ),
    due_for_review: list((id) => due(id) <= NOW, due),
  };
}

function expectInStep(graph, step: string, filter: { domain?: string; limit?: number } = {}, students = STUDENTS) {
  return graph.read(async (view) => {
    const tables = {};
    for (const table of ["topics", "facts", "progress"]) tables[table] = await view.open(table).execute();
    for (const student of students) {
      for (const [type, ids] of Object.entries(naively(tables, student, filter.domain))) {
        const listed = await queryTopics(view, { type, student, at: NOW, ...filter });
        expect(
          listed.map(({ entity }) => entity.id),
          `${type} of "${student}" after ${step}`,
        ).toEqual(ids.slice(0, filter.limit));
      }
    }
  });
}

describe.each(databases)("the index of what to study on $name", { timeout: 120_000 }, ({ name, createDatabase }) => {
  test("agrees with a naive computation after random writes, undos and imports", async () => {
    const db = await createDatabase();
    const { graph, call, define, record } = await openCurriculum(db);
    const random = new Random(`standings ${name}`);
    const names = range(12).map((n) => `T${n}`);
    const topic = () => random.pick(names);
    const withDomain = (name: string) => ({ name, domain: random.pick(["a", "b", null]) });
    const [changes, links] = [[], []];
    await define(
      names.slice(0, 9).map(withDomain),
      range(8).map((n) => [`T${random.between(0, n)}`, `T${n + 1}`]),
    );

    const actions = {
      add: () => define([withDomain(topic())]),
      async link() {
        const relation = random.pick(["prerequisite", "prerequisite", "related_to"]);
        const result = await call("remember", { facts: [{ about: topic(), relation, to: topic() }] });
        links.push(result.facts[0].id);
        return result;
      },
      end: () => call("revise", { edits: [{ action: "end", id: links.at(-1) }] }),
      redirect: () => call("revise", { edits: [{ action: "correct", id: random.pick(links), to: topic() }] }),
      unlink: () => call("forget", { ids: [random.pick(links)] }),
      master: () => record(topic(), { mastery: random.pick([0.3, 0.6, 0.8, 1]) }, { student: random.pick(STUDENTS) }),
      review: () =>
        record(
          topic(),
          { quality: random.between(0, 5) },
          { student: random.pick(STUDENTS), at: NOW - random.between(0, 9) * DAY },
        ),
      merge: () => call("revise", { edits: [{ action: "merge", name: topic(), into: topic() }] }),
      forget: () => call("forget", { names: [topic()] }),
      undo: () => call("undo", { changes: [random.pick(changes.slice(-4))], cascade: true }),
    };
    const kinds = [...Object.keys(actions), "link", "redirect", "master", "master", "undo", "undo"];
    const done = new Set();
    for (const step of range(100)) {
      // Midway the curriculum grows so large that each student gets a full set of rows.
      if (step === 80)
        await define(
          range(260).map((n) => `Extra ${n}`),
          range(9).map((n) => ["Extra 20", `Extra ${n}`]),
        );
      const kind = random.pick(kinds);
      const { change } = await actions[kind]().catch((error) =>
        error instanceof CairnError ? {} : Promise.reject(error),
      );
      if (!change) continue;
      changes.push(change);
      done.add(kind);
      const filter = { domain: random.pick([undefined, undefined, "a"]), limit: random.pick([2, 20, 20]) };
      await expectInStep(graph, `${kind}, step ${step}`, filter);
    }
    expect([...done].sort()).toEqual(Object.keys(actions).sort());

    await record("Extra 20", { mastery: 0.9 }, { student: "Late" });
    await expectInStep(graph, "a newcomer's first record", {}, [...STUDENTS, "Late", "Nobody"]);
    const owner = await actAs("owner", db);
    const path = join(scratchFolder(), "export.jsonl");
    await owner.call("export", { file: path });
    for (const project of ["empty", "used"]) {
      await call("project_create", { name: project });
      if (project === "used")
        await call("remember", { project, facts: [{ about: "Extra 3", relation: "prerequisite", to: "Extra 30" }] });
      await owner.call("import", { project, file: path });
      expect((await call("progress", { project })).totals.topics).toBeGreaterThan(260);
      await expectInStep(graph.in(project), `an import into the ${project} project`);
    }
    await call("erase", {
      ids: [
        await graph.read(async (view) =>
          view.publicId("entity", (await queryTopics(view, { type: "knowledge_gaps", at: NOW }))[0].entity.id),
        ),
      ],
    });
    await expectInStep(graph, "erasing a topic");
  });
});
