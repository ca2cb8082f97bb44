import { z } from "zod";
import { digest, quoted, shellWord } from "../../base/text.ts";
import type { Database, Session } from "../../db/database.ts";
import { backdate } from "../../graph/journal.ts";
import { type Caller, defineOp } from "../../ops/define.ts";
import { operationsOf } from "../../ops/feature.ts";
import { findOp, graphFor, invoke, type Runtime } from "../../ops/invoke.ts";
import { findNameable, projectName } from "../access/index.ts";
import { control } from "../control/index.ts";
import { learning } from "../learning/index.ts";
import { memory } from "../memory/index.ts";
import type { Scene } from "./story.ts";

export const demoOp = defineOp({
  name: "demo",
  summary: "Fill a new project with an invented example to explore.",
  guidance: "A project that exists already is left as it is.",
  access: "agent",
  storeWide: true,
  idempotent: true,
  cli: { args: ["name?"], examples: ["", "tour"] },
  input: z.object({ name: projectName.optional().describe("The project to make. Default: demo") }),
  output: z.object({ project: z.string(), created: z.boolean() }),

  async run({ name: project = "demo" }, { runtime }) {
    const { story } = await import("./story.ts");
    return runtime.db.write(async (session) => {
      if (await findNameable(session, project)) return { project, created: false };
      const now = Date.now();
      await play({ ...runtime, db: within(runtime.db, session), defaultProject: project, place: {} }, story(now));
      return { project, created: true };
    });
  },

  text({ project, created }) {
    if (!created)
      return `Project ${quoted(project)} exists already, so nothing was added. For a fresh example, give another name.`;
    const flag = `--project ${shellWord(project)}`;
    return [
      `Made project ${quoted(project)}: the invented memory of a small team. Try:`,
      ...["console", "review", "tidy", "study", 'recall "who leads billing"'].map(
        (command) => `  cairn ${command} ${flag}`,
      ),
    ].join("\n");
  },
});

/** Every transaction joins one that is open, so that the example is made whole or not at all. */
function within(db: Database, session: Session): Database {
  const join = <T>(work: (session: Session) => Promise<T>): Promise<T> => work(session);
  const nothing = async (): Promise<void> => {};
  const { dialect, location } = db;
  return { ...db, dialect, location, read: join, write: join, check: nothing, optimize: nothing, close: nothing };
}

async function play(runtime: Runtime, scenes: Scene[]): Promise<void> {
  const ops = [memory, control, learning].flatMap(operationsOf);
  let last = 0;
  for (const { at, writer, act } of scenes) {
    const connection = Buffer.from(digest(`${writer.client} ${at}`), "base64url").toString("hex", 0, 5);
    const caller: Caller = { ...writer, connection };
    await act(async (name, input) => {
      const { result } = await invoke(runtime, findOp(ops, name), input, { caller });
      return Array.isArray(result.facts) ? result.facts.map(({ id }) => id) : [];
    });
    last = await graphFor(runtime, caller, "demo").read(async (view) => {
      await backdate(view, last, at);
      return view.project.counter;
    });
  }
}
