// Measures Cairn beside other memory servers and prints a Markdown report. Progress goes to stderr.
//
//   npm run bench                   every section
//   npm run bench -- calls import   only those named
//
// A section is a function from a workspace to `{ rows, notes }`; report.mjs makes the rows. A section whose columns
// differ gives a `table` of its own, header first.
import { formatReport } from "./report.mjs";
import { calls } from "./sections/calls.mjs";
import { chats } from "./sections/chats.mjs";
import { consolePages } from "./sections/console.mjs";
import { curriculum } from "./sections/curriculum.mjs";
import { cypher } from "./sections/cypher.mjs";
import { deduplication } from "./sections/deduplication.mjs";
import { doctor } from "./sections/doctor.mjs";
import { embedding } from "./sections/embedding.mjs";
import { extraction } from "./sections/extraction.mjs";
import { follow } from "./sections/follow.mjs";
import { imports } from "./sections/import.mjs";
import { knowledgegraph } from "./sections/knowledgegraph.mjs";
import { learning } from "./sections/learning.mjs";
import { markdown } from "./sections/markdown.mjs";
import { million } from "./sections/million.mjs";
import { operations } from "./sections/operations.mjs";
import { peers } from "./sections/peers.mjs";
import { postgres } from "./sections/postgres.mjs";
import { scaling } from "./sections/scaling.mjs";
import { server } from "./sections/server.mjs";
import { skills } from "./sections/skills.mjs";
import { startup } from "./sections/startup.mjs";
import { transfer } from "./sections/transfer.mjs";
import { users } from "./sections/users.mjs";
import { vectors } from "./sections/vectors.mjs";
import { waits } from "./sections/waits.mjs";
import { windows } from "./sections/windows.mjs";
import { Workspace } from "./workspace.mjs";

const sections = {
  calls,
  startup,
  peers,
  import: imports,
  transfer,
  chats,
  curriculum,
  markdown,
  follow,
  postgres,
  knowledgegraph,
  embedding,
  vectors,
  million,
  users,
  windows,
  server,
  waits,
  extraction,
  deduplication,
  scaling,
  operations,
  learning,
  cypher,
  doctor,
  skills,
  console: consolePages,
};

const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(sections, name));
if (unknown) {
  console.error(`There is no section "${unknown}". Choose from: ${Object.keys(sections).join(", ")}.`);
  process.exit(2);
}

const workspace = new Workspace();
process.on("exit", () => workspace.remove());
process.on("SIGINT", () => process.exit(130));

const results = [];
for (const name of named.length > 0 ? named : Object.keys(sections)) {
  console.error(`Section: ${name}`);
  try {
    results.push(await sections[name](workspace));
  } catch (error) {
    // The whole run takes most of an hour, so the other sections are still reported.
    console.error(error);
    results.push({ rows: [], notes: [`The section "${name}" **failed**: ${error.message}`] });
    process.exitCode = 1;
  }
}
console.log(formatReport(results));
