// What a person types or picks in a client's dialog is recorded as a tool's result, and not as a message.
import { z } from "zod";
import type { HookClientName } from "./clients.ts";

/** The person's reply to one tool call: answers to its questions, or the reason for refusing it. */
export interface Dialog {
  id: string;
  answers: { question?: string; answer: string }[];
}

type DialogReader = (line: unknown) => Dialog[];

/** A text that holds JSON of this shape. */
function inJson<T>(shape: z.ZodType<T>): z.ZodType<T> {
  const parsed = z.string().transform((text): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      return undefined;
    }
  });
  return parsed.pipe(shape as z.ZodType<T, unknown>);
}

/** A list, less its items of any other shape. */
function those<T>(shape: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(z.unknown()).transform((items) => items.flatMap((item) => shape.safeParse(item).data ?? []));
}

const id = z.string().max(150);
const byKey = <T>(value: z.ZodType<T>): z.ZodType<Record<string, T>> => z.record(z.string(), value);

function reasonIn(output: unknown, form: RegExp): Dialog["answers"] {
  const answer = typeof output === "string" && form.exec(output)?.[1];
  return answer ? [{ answer }] : [];
}

const claudeResult = z.object({
  type: z.literal("user"),
  isSidechain: z.literal(false).nullish(),
  message: z.object({
    content: those(z.object({ tool_use_id: id, is_error: z.boolean().optional(), content: z.unknown().optional() })),
  }),
  toolUseResult: z
    .object({
      questions: z.array(z.unknown()),
      answers: byKey(z.union([z.string(), z.array(z.string()).transform((picked) => picked.join(", "))])),
      annotations: byKey(z.object({ notes: z.string().optional() })).optional(),
    })
    .optional()
    .catch(undefined),
});
/** The reason "wants to clarify" is the client's own, for a button. */
const CLAUDE_REFUSAL =
  /^The user doesn't want to proceed with this tool use\.[^\n]*the user said:\n(?!The user wants to clarify)(.*?)(?:\n\nNote: The user's next message.*)?$/s;

function claudeDialogs(line: unknown): Dialog[] {
  const { message, toolUseResult: asked } = claudeResult.safeParse(line).data ?? {};
  const answers = Object.keys({ ...asked?.answers, ...asked?.annotations }).map((question) => ({
    question,
    answer: [asked?.answers[question], asked?.annotations?.[question]?.notes].filter(Boolean).join("\n"),
  }));
  return (message?.content ?? []).map(({ tool_use_id, is_error, content }) => ({
    id: tool_use_id,
    answers: is_error ? reasonIn(content, CLAUDE_REFUSAL) : answers,
  }));
}

const codexQuestions = z.array(z.object({ id, question: z.string(), isSecret: z.boolean().optional() }));
const codexCall = z.object({
  payload: z.object({
    name: z.literal("request_user_input"),
    call_id: id,
    arguments: inJson(z.object({ questions: codexQuestions })),
  }),
});
const codexOutput = z.object({
  payload: z.object({
    call_id: id,
    output: inJson(z.object({ answers: byKey(z.object({ answers: z.array(z.string()) })) })),
  }),
});

/** Its questions and their answers are on separate lines. */
function codexDialogs(): DialogReader {
  const asked = new Map<string, z.output<typeof codexQuestions>>();
  return (line) => {
    const call = codexCall.safeParse(line).data?.payload;
    if (call) asked.set(call.call_id, call.arguments.questions);
    const reply = asked.size > 0 && codexOutput.safeParse(line).data?.payload;
    if (!reply) return [];
    const answers = (asked.get(reply.call_id) ?? [])
      .filter(({ isSecret }) => !isSecret)
      .map(({ id, question }) => ({
        question,
        answer: (reply.output.answers[id]?.answers ?? []).map((one) => one.replace(/^user_note: /, "")).join("\n"),
      }));
    asked.delete(reply.call_id);
    return [{ id: reply.call_id, answers }];
  };
}

const geminiCalls = z.object({
  toolCalls: those(
    z.object({
      id,
      name: z.enum(["ask_user", "exit_plan_mode"]),
      args: z.object({ questions: z.array(z.object({ question: z.string() })).optional() }),
      result: those(
        z.object({ functionResponse: z.object({ id: id.optional(), response: z.object({ output: z.string() }) }) }),
      ),
    }),
  ),
});
const geminiAnswers = inJson(z.object({ answers: byKey(z.string()) }));
const GEMINI_REFUSAL = /^Plan rejected\. User feedback: (.*)\n\nThe plan is stored at:/s;

function geminiDialogs(line: unknown): Dialog[] {
  return (geminiCalls.safeParse(line).data?.toolCalls ?? []).map(({ id, name, args, result }) => {
    // A call's result may hold the responses to the other calls of its turn too.
    const own = result.find(({ functionResponse }) => (functionResponse.id ?? id) === id);
    const output = own?.functionResponse.response.output;
    if (name === "exit_plan_mode") return { id, answers: reasonIn(output, GEMINI_REFUSAL) };
    const given = geminiAnswers.safeParse(output).data?.answers ?? {};
    return { id, answers: (args.questions ?? []).map(({ question }, at) => ({ question, answer: given[at] ?? "" })) };
  });
}

/** Reads one transcript's lines, in order. Cursor and VS Code keep no tool's result in theirs. */
export function dialogReader(client: HookClientName): DialogReader {
  if (client === "codex") return codexDialogs();
  return client === "claude-code" ? claudeDialogs : client === "gemini" ? geminiDialogs : () => [];
}
