// Memory for each user of an OpenAI Agents app. The stand-in model repeats what it was given, so this needs no key.
// `@openai/agents` exports the same names.
import { Agent, Runner, setTracingDisabled, Usage } from "@openai/agents-core";
import { openCairn } from "cairn-memory";
import { cairnContext, cairnSession, cairnTools } from "cairn-memory/openai-agents";

setTracingDisabled(true);

// In your app: const model = "gpt-5", or any other.
const model = {
  async getResponse({ systemInstructions }) {
    const content = [{ type: "output_text", text: systemInstructions || "I know nothing of you yet." }];
    return { usage: new Usage(), output: [{ type: "message", role: "assistant", status: "completed", content }] };
  },
};

const cairn = await openCairn({ client: "openai-agents-example" });
const runner = new Runner({ modelProvider: { getModel: () => model }, tracingDisabled: true });

async function ask(user, sessionId, prompt) {
  const agent = new Agent({ name: "Assistant", model, tools: cairnTools(cairn, { user }) });
  const { finalOutput } = await runner.run(agent, prompt, {
    session: cairnSession(cairn, { user, sessionId }),
    callModelInputFilter: cairnContext(cairn, { user }),
  });
  return finalOutput;
}

try {
  await ask("example-mira", "monday", "I am allergic to peanuts.");
  console.log(`To Mira: ${await ask("example-mira", "tuesday", "What am I allergic to?")}`);
  console.log(`To Oskar: ${await ask("example-oskar", "tuesday", "What am I allergic to?")}`);
} finally {
  await cairn.close();
}
