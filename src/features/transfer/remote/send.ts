import { existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname, sep } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { withDraft } from "../../../base/drafts.ts";
import { CairnError, invalid, unwritable } from "../../../base/errors.ts";
import { absolutePath } from "../../../base/paths.ts";
import type { Progress } from "../../../ops/define.ts";
import type { Call } from "../../../ops/invoke.ts";
import { machineName } from "../../../settings/machine.ts";
import { diskOf } from "../disk.ts";
import { fromFile, inputAt } from "../import-file.ts";
import { asFile } from "../import-pipe.ts";
import { Delivery } from "./delivery.ts";
import { badFrames, entryFrame, type FilesRequest, frame, parseFrame, readFrames } from "./frames.ts";
import { Selection } from "./selection.ts";

type Fields = Record<string, unknown>;

/** A server, for one call. Both throw its refusal. */
export interface FileServer extends Pick<Call, "progress" | "output"> {
  places(input: Fields): Promise<string[]>;
  exchange(frames: AsyncIterable<Buffer>): AsyncIterable<Uint8Array>;
}

/** The result of a server's operation whose `file` is on this machine. */
export async function callWithFiles(name: string, { file, ...input }: Fields, server: FileServer): Promise<Fields> {
  if (file === undefined) return readReply(server.exchange(framesOf({ input })), server);
  if (typeof file !== "string" || file.trim() === "") throw invalid("file must be a path.", "Name a file or folder.");
  if (/^[a-z][\w+]+:\/\//i.test(file))
    throw invalid(
      `Nothing was done: through a server, ${name} takes a file or folder, and not a database's address.`,
      "Run it on the server's machine. Or import the database into a new file with --db, and import that file's export.",
    );
  if (name === "import") return asFile(file, (path) => sendToRead(path, input, server));
  if (input.format === undefined && name === "export" && /[/\\]$/.test(file))
    throw invalid(
      `Nothing was written: ${file} is a folder.`,
      "Add --format markdown for a vault, or name a new file.",
    );
  const given = absolutePath(file);
  return sendToWrite(given, input, server).catch((cause: unknown) => Promise.reject(unwritable(given, cause)));
}

async function sendToRead(given: string, input: Fields, server: FileServer): Promise<Fields> {
  await inputAt(given);
  const target = realpathSync(given);
  const places = await server.places({ machine: machineName(), project: input.project });
  const gone = places.filter((place) => !diskOf(target).holds(place));
  const sent = await Selection.toRead(target, input.format);
  return readReply(server.exchange(framesOf({ input, given, gone }, target, sent)), server);
}

async function sendToWrite(given: string, input: Fields, server: FileServer): Promise<Fields> {
  mkdirSync(dirname(given), { recursive: true, mode: 0o700 });
  // A vault is known by its path, which must not differ between its first export and its import.
  const target = existsSync(given)
    ? realpathSync(given)
    : given.replace(dirname(given), () => realpathSync(dirname(given)));
  const sent = Selection.toWrite(target, input.format);
  const isFolder = statSync(target, { throwIfNoEntry: false })?.isDirectory();
  return withDraft(isFolder ? target + sep : target, async (stem) => {
    const delivery = new Delivery(target, sent, stem);
    const result = await readReply(server.exchange(framesOf({ input, given }, target, sent)), server, delivery);
    delivery.finish();
    return result;
  });
}

async function* framesOf(request: Partial<FilesRequest>, target?: string, sent?: Selection): AsyncGenerator<Buffer> {
  yield frame({ ...request, machine: machineName(), base: sent?.base, target: target && sent?.nameOf(target) });
  if (sent) yield* fromFile(request.given ?? "", () => sent.frames());
  yield frame({ kind: "end" });
}

async function readReply(reply: AsyncIterable<Uint8Array>, server: FileServer, delivery?: Delivery): Promise<Fields> {
  const decoder = new StringDecoder();
  let take: ((chunk: Buffer) => unknown) | undefined;
  let outcome: Fields | CairnError = badFrames("the reply has no result");
  for await (const { head, content } of readFrames(reply)) {
    if (head.kind === "progress") server.progress?.(head.progress as Progress);
    else if (head.kind === "result") outcome = head.result as Fields;
    else if (head.kind === "error") {
      const error = head.error as CairnError;
      outcome = new CairnError(error.code, error);
    } else if (head.kind === "output") take = (chunk) => server.output?.(decoder.write(chunk));
    else if (head.kind === "file" || head.kind === "removed") take = delivery?.add(parseFrame(entryFrame, head));
    for await (const chunk of content) await take?.(chunk);
  }
  if (outcome instanceof CairnError) throw outcome;
  return outcome;
}
