import { parentPort } from "node:worker_threads";
import { messageOf } from "../../../../base/errors.ts";
import { Unreadable } from "../../../../base/unreadable.ts";
import type { DocumentText } from "../kinds.ts";

export type Task = { kind: "html"; html: string } | { kind: "pdf" | "word"; bytes: Uint8Array };
export type Reply = DocumentText | { problem: string };

async function run(task: Task): Promise<DocumentText> {
  if (task.kind === "html") return (await import("./html.ts")).readHtml(task.html);
  if (task.kind === "pdf") return (await import("./pdf.ts")).readPdf(task.bytes);
  return (await import("./word.ts")).readWord(task.bytes);
}

function problemOf(error: unknown): Reply {
  if (error instanceof Unreadable) return { problem: error.message };
  const cause = messageOf(error).replace(/\s+/g, " ").replace(/\.$/, "").slice(0, 100);
  return { problem: `it is damaged, or is not what its name says (${cause}); save or download it again` };
}

parentPort?.on("message", async (task: Task) => parentPort?.postMessage(await run(task).catch(problemOf)));
