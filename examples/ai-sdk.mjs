// Memory for each user of a Vercel AI SDK app. The mock model repeats what it was given, so this needs no key.
import { generateText, wrapLanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { openCairn } from "cairn-memory";
import { cairnMiddleware, cairnTools } from "cairn-memory/ai-sdk";

// In your app: const model = openai("gpt-5"), or any other.
const model = new MockLanguageModelV3({
  doGenerate: async ({ prompt }) => ({
    content: [{ type: "text", text: prompt[0].role === "system" ? prompt[0].content : "I know nothing of you yet." }],
    finishReason: { unified: "stop" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  }),
});

const cairn = await openCairn({ client: "ai-sdk-example" });

async function ask(user, chat, prompt) {
  const { text } = await generateText({
    model: wrapLanguageModel({ model, middleware: cairnMiddleware(cairn, { user, chat }) }),
    tools: cairnTools(cairn, { user }),
    prompt,
  });
  return text;
}

try {
  await ask("example-mira", "monday", "I am allergic to peanuts.");
  console.log(`To Mira: ${await ask("example-mira", "tuesday", "What am I allergic to?")}`);
  console.log(`To Oskar: ${await ask("example-oskar", "tuesday", "What am I allergic to?")}`);
} finally {
  await cairn.close();
}
