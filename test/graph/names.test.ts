import { describe, expect, test } from "vitest";
import { connect, textOf } from "../support/connect.ts";
import { databases } from "../support/databases.ts";
import { entity, linesOf, remember, subjects } from "../support/graph.ts";

describe.each(databases)("names on $name", ({ createDatabase }) => {
  const start = async () => connect({ db: await createDatabase() });

  test("C, C++ and C# are three entities, each found and forgotten on its own", async () => {
    const server = await start();
    const names = ["C", "C++", "C#"];
    const { created } = await remember(server, ...names.map((about) => ({ about, text: "A programming language" })));
    expect(created).toEqual(names);
    for (const name of names) expect((await subjects(server, name))[0]).toBe(name);

    await server.call("forget", { names: ["C"] });
    expect(await server.call("open", { names })).toMatchObject({
      entities: [{ name: "C++" }, { name: "C#" }],
      missing: ["C"],
    });
  });

  test("case, accents and Unicode form do not matter, and the name comes back as stored", async () => {
    const server = await start();
    const name = "Renée Müller";
    await remember(server, { about: name, text: "Runs the archive" }, { about: "Oskar", text: "Likes the harbour" });

    for (const query of ["renee muller", "RENÉE", name.normalize("NFD")]) {
      expect(await subjects(server, query), query).toEqual([name]);
    }
    for (const spelling of ["renee muller", "RENÉE MÜLLER", name.normalize("NFD")]) {
      expect((await server.call("open", { names: [spelling] })).entities, spelling).toMatchObject([{ name }]);
    }
  });

  test("a write ignores case and Unicode form, but other accents make a new entity, with a warning", async () => {
    const server = await start();
    await remember(server, { about: "Peña", text: "Runs the archive" });

    for (const about of ["PEÑA", "Peña".normalize("NFD")]) {
      expect((await remember(server, { about, text: "Runs the archive" })).created, about).toEqual([]);
    }
    expect(await remember(server, { about: "Pena", text: "Is a palace" })).toMatchObject({
      created: ["Pena"],
      notices: [expect.stringContaining("Peña")],
    });
  });

  test("look-alikes are never merged silently", async () => {
    const server = await start();
    const names = ["Sprint 14", "Sprint 15", "Romana", "Romania", "かき", "かぎ"];
    for (const about of names) expect((await remember(server, { about, text: "Exists" })).created).toEqual([about]);
  });

  test("an exact name wins; one that fits two entities returns both and changes neither", async () => {
    const db = await createDatabase();
    const [server, profile] = await Promise.all([connect({ db }), connect({ db, profile: "memory" })]);
    await profile.call("create_entities", { entities: [entity("Alice", ["Upper"]), entity("alice", ["Lower"])] });
    expect(await linesOf(server, "Alice")).toEqual(["Upper"]);
    expect(await linesOf(server, "alice")).toEqual(["Lower"]);

    const replies = [
      textOf(await server.result("open", { names: ["ALICE"] })),
      await server.refusal("remember", { facts: [{ about: "ALICE", text: "Which one?" }] }),
      textOf(await server.result("forget", { names: ["ALICE"] })),
    ];
    for (const reply of replies) {
      expect(reply).toContain("Alice");
      expect(reply).toContain("alice");
    }
    expect((await server.call("history")).changes).toHaveLength(1);
  });

  test("a merge moves facts and links, drops repeats, leaves an alias, and can be undone", async () => {
    const server = await start();
    await remember(
      server,
      { about: "Mira", text: "Prefers tea" },
      { about: "M. Voss", text: "Prefers tea" },
      { about: "M. Voss", text: "Signs the invoices" },
      { about: "Oskar", relation: "mentors", to: "M. Voss" },
    );
    const names = ["Mira", "M. Voss", "Oskar"];
    const before = await server.call("open", { names });

    const { change } = await server.call("revise", { edits: [{ action: "merge", name: "M. Voss", into: "Mira" }] });
    expect(await linesOf(server, "Mira")).toEqual(["Prefers tea", "Signs the invoices", "Oskar mentors Mira"]);
    expect((await server.call("open", { names: ["M. Voss"] })).entities).toMatchObject([{ name: "Mira" }]);
    expect(await subjects(server, "invoices")).toEqual(["Mira"]);
    expect(await subjects(server, "Voss")).toContain("Mira");
    expect(await remember(server, { about: "M. Voss", text: "Prefers tea" })).toMatchObject({
      created: [],
      facts: [{ status: "known" }],
    });

    await server.call("undo", { changes: [change] });
    expect(await server.call("open", { names })).toEqual(before);
  });
});
