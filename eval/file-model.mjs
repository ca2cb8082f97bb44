// A language model on loopback whose requests and replies are files, so that any model, or a person, can answer them.
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

/** Requests that are sent together have all come by then. */
const QUIET_MS = 1500;

/**
 * `nameOf(request)` names a request's two files. `replyTo(request)`, if given, answers in place of the files. At the
 * first requests that have no reply, the process says which and exits with 3.
 */
export async function fileModel(folder, { nameOf, replyTo }) {
  mkdirSync(folder, { recursive: true });
  const [calls, waiting] = [[], []];
  let timer;

  function fromFile(request) {
    const path = join(folder, nameOf(request));
    const [asked, answered] = [`${path}.request.txt`, `${path}.reply.json`];
    const text = `${request.instructions}\n\n===== MESSAGE =====\n${request.input}\n\n===== REPLY SCHEMA =====\n${request.schema}\n`;
    const changed = existsSync(asked) && readFileSync(asked, "utf8") !== text;
    if (existsSync(answered)) {
      if (changed) console.log(`Note: ${answered} answered a request that differs from this run's.`);
      return readFileSync(answered, "utf8").trim();
    }
    writeFileSync(asked, text);
    waiting.push(asked);
    clearTimeout(timer);
    timer = setTimeout(() => {
      console.log(`Answer each in NAME.reply.json beside it, and run this again:\n${waiting.sort().join("\n")}`);
      process.exit(3);
    }, QUIET_MS);
  }

  const server = createServer(async (incoming, response) => {
    const { model, messages, response_format } = await json(incoming);
    const { schema } = response_format.json_schema;
    const [instructions, input] = messages.map(({ content }) => content);
    const request = { list: Object.keys(schema.properties)[0], instructions, input, schema: JSON.stringify(schema) };
    const content = (replyTo ?? fromFile)(request);
    if (content === undefined) return;
    calls.push({ ...request, reply: content });
    const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }];
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ model, choices }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const env = {
    CAIRN_LLM: "openai:by-file",
    OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`,
    OPENAI_API_KEY: "",
  };
  return { env, calls };
}
