import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cycleThrough } from "../../src/base/cycles.ts";
import { defineService, offer } from "../../src/ops/services.ts";
import { createSqliteFile, databases } from "../support/databases.ts";
import { withFeature } from "../support/extended.ts";
import { actAs } from "../support/owner.ts";
import { packageRoot } from "../support/process.ts";

describe.each(databases)("background work on $name", ({ createDatabase }) => {
  test("is given each project that any process has written to, and is tried again after a failure", async () => {
    const db = await createDatabase();
    const seen: string[] = [];
    const task = {
      goal: () => "watched",
      isDone: async () => true,
      async step(project) {
        if (seen.push(project) === 1) throw new Error("not yet");
        return false;
      },
    };
    const { app } = await withFeature(db, { background: [{ name: "Watching", start: () => task }] });
    app.workInBackground();
    const remember = async (project) =>
      (await actAs("agent", db, { project })).call("remember", { facts: [{ about: "Mira", text: "Rows" }] });
    await remember("boats");
    await expect.poll(() => seen).toEqual(["boats", "boats"]);
    await remember("bikes");
    await expect.poll(() => seen).toEqual(["boats", "boats", "bikes"]);
  });
});

test("a service starts once, when first used, and stops with its Cairn", async () => {
  const [counter, events] = [defineService("counter"), []];
  const offers = [
    offer(
      counter,
      () => events.push("start"),
      () => void events.push("stop"),
    ),
  ];
  const { app, close } = await withFeature(createSqliteFile(), { offers });
  expect(events).toEqual([]);
  expect([app.runtime.use(counter), app.runtime.use(counter)]).toEqual([1, 1]);
  await close();
  expect(events).toEqual(["start", "stop"]);
});

test("a Cairn does not open if a feature needs a service that none offers", async () => {
  await expect(withFeature(createSqliteFile(), { needs: [defineService("tea")] })).rejects.toThrow(
    /offers the service tea/,
  );
});

test("features list the services that they use, and none comes round to itself by services and imports", () => {
  const root = join(packageRoot, "src/features");
  const names = readdirSync(root);
  const found = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);
  const features = names.map((name) => {
    const files = readdirSync(join(root, name), { recursive: true }).filter((file) => file.endsWith(".ts"));
    const source = files.map((file) => readFileSync(join(root, name, file), "utf8")).join("\n");
    const needs = found(source, /needs: \[(.*?)\]/g).flatMap((list) => list.split(", "));
    const imported = files.flatMap((file) =>
      found(readFileSync(join(root, name, file), "utf8"), /"(\.\.\/[\w./-]+)\/index\.ts"/g).map((folder) =>
        join(name, file, "..", folder),
      ),
    );
    const imports = imported.filter((other) => other !== name && names.includes(other));
    return {
      name,
      needs,
      imports,
      offers: found(source, /\boffer\(\s*(\w+)/g),
      uses: found(source, /\buse\((\w+Service)\)/g),
    };
  });
  for (const { name, needs, offers, uses } of features)
    expect([...needs, ...offers], name).toEqual(expect.arrayContaining(uses));

  const arrows = features.flatMap(({ needs, imports }, from) =>
    features.flatMap(({ name, offers }, to) =>
      imports.includes(name) || offers.some((one) => needs.includes(one)) ? { from, to } : [],
    ),
  );
  expect(arrows.length).toBeGreaterThan(names.length);
  expect(cycleThrough(arrows)?.map((at) => names[at])).toBeUndefined();
});
