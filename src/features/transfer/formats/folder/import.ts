import { join, resolve } from "node:path";
import { CairnError, unreadable } from "../../../../base/errors.ts";
import { Scratch } from "../../../../db/sqlite/scratch.ts";
import type { OpContext } from "../../../../ops/define.ts";
import { inputAt } from "../../import-file.ts";
import { type ImportSummary, noAmounts, placeOf, type Skipped, sumAmounts, withFix } from "../../import-summary.ts";
import { importChatsAmong } from "../chats/index.ts";
import { formatNamed, type ImportFormat, type ImportInput, type ImportRequest, unsupportedFormat } from "../format.ts";
import { importNotes } from "../markdown/import-notes.ts";
import { OneChange } from "./one-change.ts";
import { type FolderParts, partsOf } from "./parts.ts";

/** One importer's share of a folder. It names files from `path`, which is empty for the folder itself. */
interface Share {
  path: string;
  run(context: OpContext): Promise<ImportSummary>;
}

/** Reads each part of a folder as what it is, in one change. A part that cannot be read is named, and the rest go on. */
export async function importFolder(
  input: ImportInput,
  request: ImportRequest,
  context: OpContext,
  formats: readonly ImportFormat[],
): Promise<ImportSummary> {
  const { path: root } = input;
  const parts = await partsOf(root, formats).catch((cause: unknown) =>
    Promise.reject(cause instanceof CairnError ? cause : unreadable(root, cause)),
  );
  const graph = new OneChange(context.graph, root);
  const notes = request.dryRun ? new Scratch() : undefined;
  let total: ImportSummary = { added: noAmounts(), known: noAmounts(), skipped: parts.unread };
  const failed = new Set<string>();
  try {
    for (const { path, run } of sharesOf(input, parts, request, formats)) {
      const notice = (text: string): void => context.notice(path ? `${path}: ${text}` : text);
      const asPart = { ...context, graph, notice, part: { notes } };
      try {
        total = sum(total, await run(asPart), path);
      } catch (error) {
        if (!path || !isFaultOfInput(error)) throw error;
        const cause = error.message.replace(/^Nothing was \w+: /, "").replaceAll(join(root, path), "it");
        total.skipped.push({ file: path, line: 1, reason: withFix(cause, error.fix) });
        failed.add(path);
      }
    }
  } finally {
    notes?.close();
  }
  const change = await graph.finish();
  const skipped = total.skipped.sort((a, b) => (a.file ?? "").localeCompare(b.file ?? "") || a.line - b.line);
  // A skip within an archive counts against the archive.
  const faulty = new Set(skipped.map(({ file = "" }) => file.replace(/(\.zip)\/.*/i, "$1")));
  const amounts = [total.added, total.known, total.edited, total.removed].flatMap((some) => Object.values(some ?? {}));
  if (!change && !amounts.some(Boolean) && parts.files.every((file) => faulty.has(file)))
    throw nothingIn(root, skipped);

  const read = [...parts.paths].flatMap(([format, all]) => {
    const paths = all
      .filter((path) => !(failed.has(path) || (/\.zip$/i.test(path) && faulty.has(path))))
      .map((path) => path || "./");
    return paths.length > 0 ? { format, paths } : [];
  });
  return { ...total, ...(request.dryRun ? { dryRun: true } : { change }), ...(read.length > 0 && { parts: read }) };
}

function* sharesOf(
  input: ImportInput,
  parts: FolderParts,
  request: ImportRequest,
  formats: readonly ImportFormat[],
): Generator<Share> {
  const { path: root } = input;
  for (const [kind, paths] of parts.paths) {
    // Links may join two skills, and a manifest several archives.
    if (kind === "skills")
      yield {
        path: "",
        run: async (context) =>
          (await import("../skills/import.ts")).importSkillFolders(root, request.dryRun, context, parts.skillFiles),
      };
    else if (kind === "chats") yield { path: "", run: (context) => importChatsAmong(root, paths, request, context) };
    else {
      const { load } = formatNamed(formats, kind === "vault" ? "markdown" : kind);
      for (const path of paths)
        yield {
          path,
          run: async (context) => (await load()).run(await inputAt(resolve(root, path)), request, context),
        };
    }
  }
  yield {
    path: "",
    run: (context) => importNotes(input, { ...request, leaveOut: (path) => parts.taken.has(path) }, context),
  };
}

function isFaultOfInput(error: unknown): error is CairnError {
  return (
    error instanceof CairnError && (["invalid", "too_large"].includes(error.kind) || error.code === "unfinished_export")
  );
}

function sum(total: ImportSummary, part: ImportSummary, path: string): ImportSummary {
  const placed = (skips: Skipped[] = []): Skipped[] =>
    skips.map((skip) => ({ ...skip, file: path + (skip.file ?? "") }));
  const both = (key: "edited" | "removed") =>
    (total[key] ?? part[key]) && { [key]: sumAmounts(total[key] ?? noAmounts(), part[key] ?? noAmounts()) };
  return {
    added: sumAmounts(total.added, part.added),
    known: sumAmounts(total.known, part.known),
    ...both("edited"),
    ...both("removed"),
    skipped: [...total.skipped, ...placed(part.skipped)],
    ...((total.clashes ?? part.clashes) && { clashes: [...(total.clashes ?? []), ...placed(part.clashes)] }),
  };
}

function nothingIn(root: string, skipped: Skipped[]): CairnError {
  const causes = skipped.slice(0, 10).map((skip) => `. Line ${placeOf(skip)}: ${skip.reason}`);
  const more = skipped.length > causes.length ? `. ${skipped.length - causes.length} more are not listed` : "";
  return unsupportedFormat(
    `${root} is a folder with nothing that Cairn reads${causes.join("")}${more}`,
    "`cairn import --help` lists the formats. To store other text, use `cairn ingest`.",
  );
}
