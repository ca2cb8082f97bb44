// Moves what mem0's get_all returned into Cairn. Each memory goes to its user's own project.
import { openCairn } from "cairn-memory";

const saved = {
  results: [
    { memory: "Leads the billing team", user_id: "Mira", agent_id: "helpdesk", created_at: "2025-03-10T09:00:00Z" },
    { memory: "Asked who leads billing", user_id: "Mira", agent_id: "sales", created_at: "2025-03-11T09:00:00Z" },
  ],
};

const cairn = await openCairn({ client: "mem0-example" });
try {
  // For a file, give { file: "mem0.json" }.
  const { projects } = await cairn.import({ text: JSON.stringify(saved) });

  const mira = cairn.forUser("Mira");
  const question = { query: "who leads billing", metadata: { agent_id: "helpdesk" } };
  for (const { text } of (await mira.recall(question)).results) console.log(`Mira: ${text}`);

  for (const { name, change } of projects) if (change) await cairn.undo({ project: name, changes: [change] });
  console.log(`After undo: ${(await mira.recall(question)).results.length} results`);
} finally {
  await cairn.close();
}
