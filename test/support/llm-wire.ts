// The documented requests, replies and errors of OpenAI's chat completions and Anthropic's messages.

const textOf = (content) => (typeof content === "string" ? content : content.map(({ text }) => text).join(""));

/** Why a schema is not allowed in strict structured output, if it is not. */
function schemaFault(schema, rules) {
  if (schema.type === "object") {
    if (schema.additionalProperties !== false)
      return "'additionalProperties' is required to be supplied and to be false";
    const optional = Object.keys(schema.properties).find((key) => !schema.required?.includes(key));
    if (optional && rules.allRequired) return `'required' must include every key in properties. Missing '${optional}'`;
  }
  const banned = rules.banned.find((keyword) => keyword in schema);
  if (banned) return `'${banned}' is not permitted`;
  const inner = [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items].filter(Boolean);
  return inner.map((part) => schemaFault(part, rules)).find(Boolean);
}

const openai = {
  keyOf: (headers) => headers.authorization?.replace(/^Bearer /, ""),
  read: ({ messages, response_format }) => ({
    system: messages.flatMap(({ role, content }) => (role === "user" ? [] : textOf(content))).join("\n"),
    user: messages.flatMap(({ role, content }) => (role === "user" ? textOf(content) : [])).join("\n"),
    schema: response_format?.json_schema?.schema,
  }),
  fault(body) {
    const format = body.response_format?.json_schema;
    if (/^(gpt-[5-9]|o\d)/.test(body.model)) {
      if ("max_tokens" in body) return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
      if ((body.temperature ?? 1) !== 1) return "Unsupported value: 'temperature'. Only the default (1) is supported.";
    }
    if (body.temperature > 2) return "Invalid 'temperature': decimal above maximum value.";
    if (body.model.startsWith("gpt-4o") && body.max_tokens > 16_384) return "max_tokens is too large.";
    if (!format) return undefined;
    if (!/^[\w-]{1,64}$/.test(format.name ?? "")) return "Invalid 'response_format.json_schema.name'.";
    if (format.schema.type !== "object") return "Invalid schema: it must be of 'type: \"object\"'.";
    const rules = { allRequired: true, banned: ["allOf", "oneOf", "not", "if", "dependentRequired"] };
    return format.strict ? schemaFault(format.schema, rules) : undefined;
  },
  error(status, message, code) {
    const usual = { 401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded" }[status] ?? null;
    const type = status >= 500 ? "server_error" : status === 429 ? (code ?? "requests") : "invalid_request_error";
    return { error: { message, type, param: null, code: code ?? usual } };
  },
  noCredit: [429, "You exceeded your current quota, please check your plan and billing details.", "insufficient_quota"],
  reply: ({ model }, content, finish, { input, output, cached = 0 }) => ({
    id: "chatcmpl-1",
    object: "chat.completion",
    created: 1_700_000_000,
    model,
    choices: [
      {
        index: 0,
        message: { role: "assistant", content, refusal: null },
        finish_reason: { stop: "stop", length: "length", filtered: "content_filter" }[finish],
      },
    ],
    usage: {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: input + output,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens_details: { reasoning_tokens: 0 },
    },
  }),
};

const ANTHROPIC_ERRORS = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

const anthropic = {
  keyOf: (headers) => headers["x-api-key"],
  read: ({ system = "", messages, output_config, tools }) => ({
    system: textOf(system),
    user: messages.map(({ content }) => textOf(content)).join("\n"),
    schema: output_config?.format?.schema ?? tools?.[0].input_schema,
  }),
  fault(body, headers) {
    if (!headers["anthropic-version"]) return "anthropic-version: header is required";
    if (!body.max_tokens) return "max_tokens: Field required";
    if (body.temperature > 1) return "temperature: range: 0..1";
    if (body.messages.some(({ role }) => role === "system")) return 'messages: Unexpected role "system"';
    const schema = body.output_config?.format?.schema;
    return schema && schemaFault(schema, { banned: ["minimum", "maximum", "minLength", "maxLength", "maxItems"] });
  },
  error: (status, message) => ({ type: "error", error: { type: ANTHROPIC_ERRORS[status] ?? "api_error", message } }),
  noCredit: [400, "Your credit balance is too low to access the Anthropic API."],
  reply({ model, tools }, text, finish, { input, output, cached = 0 }) {
    const tool = finish === "stop" && tools?.[0];
    return {
      id: "msg_1",
      type: "message",
      role: "assistant",
      model,
      content: [
        tool ? { type: "tool_use", id: "toolu_1", name: tool.name, input: JSON.parse(text) } : { type: "text", text },
      ],
      stop_reason: tool ? "tool_use" : { stop: "end_turn", length: "max_tokens", filtered: "refusal" }[finish],
      stop_sequence: null,
      usage: {
        input_tokens: input - cached,
        output_tokens: output,
        cache_creation_input_tokens: 0,
        cache_read_input_tokens: cached,
      },
    };
  },
};

export const WIRES = { "/v1/chat/completions": openai, "/v1/messages": anthropic };
