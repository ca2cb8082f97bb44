import { version } from "../../package.json";
import { Failure, type Input, Refusal, type Result, send } from "./api.ts";
import { withWordedNotices } from "./notices.ts";
import { project } from "./route.ts";

export interface Progress {
  done: number;
  total?: number;
}

/** One line of the server's reply. docs/http.md describes the frames. */
interface Head {
  bytes?: number;
  progress?: Progress;
  result?: object;
  error?: Pick<Refusal, "code" | "message" | "fix" | "details">;
}

const frame = (head: object): string => `${JSON.stringify(head)}\n`;

/** The heads of a reply's frames, without the content that follows some. */
async function* headsIn(body: ReadableStream<Uint8Array>): AsyncGenerator<Head> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  let [line, owed] = ["", 0];
  for (let { value } = await reader.read(); value; { value } = await reader.read()) {
    while (value.length > owed) {
      value = value.subarray(owed);
      const end: number = value.indexOf(10) + 1 || value.length;
      line += decoder.decode(value.subarray(0, end), { stream: true });
      [value, owed] = [value.subarray(end), 0];
      if (!line.endsWith("\n")) continue;
      const head: Head = JSON.parse(line);
      [line, owed] = ["", head.bytes ?? 0];
      yield head;
    }
    owed -= value.length;
  }
}

/** Calls an operation that concerns files, with one of any size, which the browser reads from disk as it is sent. */
export async function callWithFile<Name extends "import" | "unfollow">(
  name: Name,
  given: Input<Name>,
  file?: File,
  onProgress?: (progress: Progress) => void,
): Promise<Result<Name>> {
  const input = { project: project.peek(), ...given };
  const body = new Blob([
    frame({ input, machine: "console", target: file?.name, given: file?.name }),
    ...(file
      ? [frame({ kind: "file", path: file.name, modified: Math.max(file.lastModified, 0), bytes: file.size }), file]
      : []),
    frame({ kind: "end" }),
  ]);
  const response = await send(`files/${name}`, { method: "POST", body, headers: { "cairn-version": version } });
  try {
    for await (const { progress, result, error } of headsIn(response.body ?? new Blob().stream())) {
      if (progress) onProgress?.(progress);
      if (result) return withWordedNotices(result as Result<Name>);
      if (error) throw new Refusal(error.code, error.message, error.fix, error.details);
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
  }
  throw new Failure("offline", "The connection was lost.", "Try again. Nothing is stored twice.");
}
