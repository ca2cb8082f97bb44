// What processes say to each other: one JSON object a line. V8's own format would not pass between versions of Node.
import type { Socket } from "node:net";
import type { ModelTask, Reply, Tasks } from "../local/worker.ts";

export interface Work<Task extends ModelTask = ModelTask> {
  task: Task;
  input: Parameters<Tasks[Task]>[0];
  priority: number;
}

export type Asked = Work | { task: "errand"; input: unknown };

/** An empty object asks for a sign of life, and is one. */
export type Request = { id?: number; work?: Asked; cancel?: true };
export type Response = { id?: number; reply?: Reply };

const ARRAYS = { Float32Array, Uint32Array };

function pack(_key: string, value: unknown): unknown {
  if (!(value instanceof Float32Array || value instanceof Uint32Array)) return value;
  const base64 = Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64");
  return { array: value.constructor.name, base64 };
}

function unpack(_key: string, value: { array?: keyof typeof ARRAYS; base64: string } | null): unknown {
  return value?.array && Object.hasOwn(ARRAYS, value.array)
    ? new ARRAYS[value.array](new Uint8Array(Buffer.from(value.base64, "base64")).buffer)
    : value;
}

export function send(socket: Socket, message: Request | Response): void {
  if (!socket.destroyed) socket.write(`${JSON.stringify(message, pack)}\n`);
}

/** Hangs up on a line that cannot be read. The socket never keeps the process alive. */
export function receive<Message>(socket: Socket, take: (message: Message) => void): void {
  let rest = "";
  socket.unref().setEncoding("utf8");
  socket.on("error", () => {});
  socket.on("data", (chunk: string) => {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    try {
      for (const line of lines) take(JSON.parse(line, unpack));
    } catch {
      socket.destroy();
    }
  });
}
