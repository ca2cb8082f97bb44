// One LangGraph graph for all users, whose store keeps each one's items in their own project. It needs no key.
import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { openCairn } from "cairn-memory";
import { CairnStore } from "cairn-memory/langgraph";

const cairn = await openCairn({ client: "langgraph-example" });
const store = new CairnStore(cairn, { user: (namespace) => namespace[0], index: { fields: ["text"] } });

async function reply({ said }, { store, configurable }) {
  const namespace = [configurable.user, "memories"];
  const [known] = await store.search(namespace, { query: said, limit: 1 });
  if (!said.endsWith("?")) await store.put(namespace, crypto.randomUUID(), { text: said });
  // In your app, a model answers, with what was found in its prompt.
  return { answer: known?.value.text ?? "I know nothing of you yet." };
}

const graph = new StateGraph(Annotation.Root({ said: Annotation(), answer: Annotation() }))
  .addNode("reply", reply)
  .addEdge(START, "reply")
  .compile({ store });
const ask = async (user, said) => (await graph.invoke({ said }, { configurable: { user } })).answer;

try {
  await ask("example-mira", "I am allergic to peanuts.");
  console.log(`To Mira: ${await ask("example-mira", "What am I allergic to?")}`);
  console.log(`To Oskar: ${await ask("example-oskar", "What am I allergic to?")}`);
} finally {
  await cairn.close();
}
