// Claude's memory tool, with each user's files in their own project. It needs ANTHROPIC_API_KEY.
import Anthropic from "@anthropic-ai/sdk";
import { openCairn } from "cairn-memory";
import { cairnMemoryTool } from "cairn-memory/anthropic";

const anthropic = new Anthropic();
const cairn = await openCairn({ client: "anthropic-example" });

async function ask(user, content) {
  const reply = await anthropic.beta.messages.toolRunner({
    model: process.env.ANTHROPIC_MODEL ?? "claude-haiku-4-5",
    max_tokens: 1024,
    tools: [cairnMemoryTool(cairn, { user })],
    messages: [{ role: "user", content }],
  });
  return reply.content.map((block) => block.text).join("");
}

try {
  await ask("example-mira", "Remember that I am allergic to peanuts.");
  console.log(`To Mira: ${await ask("example-mira", "What am I allergic to?")}`);
  console.log(`To Oskar: ${await ask("example-oskar", "What am I allergic to?")}`);
} finally {
  await cairn.close();
}
