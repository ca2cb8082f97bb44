import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { operations } from "../../../../src/catalog.ts";
import { findOp } from "../../../../src/ops/invoke.ts";
import { databases } from "../../../support/databases.ts";
import { teacherOn } from "../../../support/teacher.ts";

const AWKWARD = '#1 "a"\t<img src=x> & [sound:a.mp3]';

describe.each(databases)("the export for Anki on $name", ({ createDatabase }) => {
  test("holds one student's due topics as text, under ids that last", async () => {
    const teacher = await teacherOn(await createDatabase());
    const topics = [
      { topic: AWKWARD, description: "x < y\n[latex]z[/latex]", domain: "Life skills", tags: ["year 7"] },
      ...["Sets", "Maps", "Unseen"].map((topic) => ({ topic })),
    ];
    await teacher.load(JSON.stringify(topics));
    const { progress } = await teacher.review(AWKWARD, "2026-03-01T12:00Z", "Mira");
    await teacher.review("Sets", "2026-04-01T12:00Z", "Mira");
    await teacher.review("Maps", "2026-03-01T12:00Z", "Oskar");
    async function exported(input: object) {
      let text = "";
      const result = await teacher.call(
        "export",
        { format: "anki", ...input },
        { onOutput: (chunk) => (text += chunk) },
      );
      return {
        ...result,
        said: findOp(operations, "export").text(result),
        text,
        notes: parse(text, { delimiter: "\t", comment: "#", comment_no_infix: true }),
      };
    }

    const day = (ms: number) => new Date(ms).toLocaleDateString("sv");
    const { text, notes, said } = await exported({ student: "Mira", date: day(progress.due_at) });
    expect(said).toBe("Exported 1 note.");
    expect(text).toMatch(/^#separator:Tab\n#html:true\n.*#tags column:3\n#guid column:4\n"/s);
    expect(notes).toEqual([
      [
        '#1 "a"\t&#60;img src=x&#62; &#38; &#91;sound:a.mp3]',
        "x &#60; y<br>&#91;latex]z&#91;/latex]",
        "cairn Life_skills year_7",
        expect.stringMatching(/^[\w-]{22}$/),
      ],
    ]);
    const early = await exported({ student: "Mira", date: day(progress.due_at - 1) });
    expect([early.notes, early.notices]).toEqual([[], [expect.stringContaining("Nothing is due")]]);
    expect((await exported({ student: "Mria" })).notices[0]).toContain('Nothing has been recorded for "Mria"');

    await teacher.call("revise", { edits: [{ action: "rename", name: AWKWARD, newName: "Order" }] });
    const later = await exported({ student: "Mira", date: "2026-06-01" });
    expect(later.notes.map(([front]) => front)).toEqual(["Order", "Sets"]);
    expect(later.notes.map((note) => note[3] === notes[0][3])).toEqual([true, false]);

    await expect(exported({ date: "soon" })).rejects.toThrow("not a valid ISO 8601");
    await expect(exported({ format: "csv", student: "Mira" })).rejects.toThrow("takes no student or date");
  });
});
