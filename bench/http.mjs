import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";

const agent = new Agent({ keepAlive: true });

/** Posts `input` as JSON, or gets if there is none. `fetch` would take much of the processor that the server needs. */
export async function send(url, input) {
  const response = await new Promise((resolve, reject) => {
    const options = { method: input ? "POST" : "GET", agent, headers: { "content-type": "application/json" } };
    request(url, options, resolve).on("error", reject).end(JSON.stringify(input));
  });
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}: ${body}`);
  return JSON.parse(body);
}
