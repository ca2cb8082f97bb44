import { expect, onTestFinished } from "vitest";
import { Crew } from "../../src/models/local/crew.ts";
import { embedderFolder, modelTest } from "../support/models.ts";

modelTest("a second thread shares a backlog while there is room, and gives the same vectors", async () => {
  let room = true;
  const crew = new Crew(() => () => room);
  onTestFinished(() => crew.close());
  const model = { id: "default", name: "default", folder: embedderFolder };
  const input = { model, texts: ["Mira keeps bees"], purpose: "document" as const };
  const alone = await crew.run("embed", input, 0);
  const batch = () => Promise.all(Array.from({ length: 80 }, () => crew.share("embed", input)));

  while (crew.size < 2) await batch();
  const shared = await batch();
  expect([shared[0], shared[1], shared.at(-1)]).toEqual([alone, alone, alone]);
  room = false;
  while (crew.size > 1) expect(await batch()).toHaveLength(80);
  expect(await crew.share("embed", input)).toEqual(alone);
});
