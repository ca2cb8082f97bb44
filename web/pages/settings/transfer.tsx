import { Download } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { act, report, toast } from "../../lib/acts.ts";
import { call, Failure, type Input, type Result, request } from "../../lib/api.ts";
import { textOf } from "../../lib/files.ts";
import { count } from "../../lib/format.ts";
import { pulse } from "../../lib/live.ts";
import { project } from "../../lib/route.ts";
import { canWrite, isOwner } from "../../lib/session.ts";
import { Button, Select } from "../../ui/button.tsx";
import { FileButton } from "../../ui/file-button.tsx";
import { Setting } from "./setting.tsx";

type Progress = { done: number; total: number };

const POLL_MS = 300;

type DateOrder = Input<"import">["dateOrder"];

const DATE_ORDERS: [string, string][] = [
  ["", "CSV dates: detect"],
  ["dmy", "CSV dates: day first"],
  ["mdy", "CSV dates: month first"],
];

/** The server's advice names options of the command line. */
function reworded(error: unknown): never {
  if (!(error instanceof Failure)) throw error;
  const { code, message, fix } = error;
  if (fix.includes("--date-order"))
    throw new Failure(code, message, "Choose how CSV dates are written, and try again.");
  if (fix.includes("--background"))
    throw new Failure(code, "Nothing was imported: this format cannot be uploaded.", "Run cairn import on the file.");
  if (fix.includes("--format"))
    throw new Failure(code, message, "Choose a CSV or JSON Lines file. Other text can be added under Sources.");
  throw error;
}

async function importFile(
  file: File,
  dateOrder: DateOrder,
  onProgress: (progress: Progress) => void,
): Promise<Result<"import">> {
  const scope = { project: project.peek() };
  const started = await call("import", { ...scope, dateOrder, text: await textOf(file, "cairn import") });
  while (started.job) {
    const { job } = await call("status", { ...scope, job: started.job });
    if (job?.state === "done") return { ...job.result, change: job.change };
    if (!job || job.state === "failed" || job.state === "cancelled") {
      const { code = "cancelled", message = "The import was cancelled.", fix = "" } = job?.error ?? {};
      throw new Failure(code, message, fix);
    }
    if (job.progress) onProgress(job.progress);
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
  return started;
}

function imported({ added, known, skipped = [] }: Result<"import">): string {
  const { entities = 0, observations = 0, relations = 0, sources = 0 } = added ?? {};
  const [first] = skipped;
  const left = first ? `. Skipped ${count(skipped.length, "line")}, first line ${first.line}: ${first.reason}` : "";
  const any = (amounts: object = {}): boolean => Object.values(amounts).some(Boolean);
  if (!any(added)) return `Nothing was added${any(known) ? ": the project has it already" : ""}${left}`;
  const texts = sources > 0 ? `${count(sources, "source")}, ` : "";
  return `Imported ${texts}${count(entities, "entity")} and ${count(observations + relations, "fact")}${left}`;
}

/** Those that are one file. Cairn's own is for the owner only. */
const FORMATS: [string, string][] = [
  ["cairn", "Cairn (everything)"],
  ["memory", "Memory server"],
  ["domain", "Domain Knowledge server"],
  ["csv", "CSV"],
  ["graphml", "GraphML"],
  ["mermaid", "Mermaid"],
  ["anki", "Anki (topics due today)"],
];

async function download(format: string): Promise<void> {
  const name = pulse.peek()?.project ?? "";
  const response = await request("GET", `v1/export?${new URLSearchParams({ format, project: name })}`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = /filename="(.+)"/.exec(response.headers.get("content-disposition") ?? "")?.[1] ?? name;
  link.click();
  const notices = response.headers.get("cairn-notices");
  if (notices) toast.value = { message: "Exported", detail: decodeURIComponent(notices) };
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function Transfer(): VNode {
  const [progress, setProgress] = useState<Progress>();
  const formats = FORMATS.filter(([name]) => name !== "cairn" || isOwner.value);
  const [chosen, setFormat] = useState<string>();
  const format = chosen ?? formats[0]?.[0] ?? "memory";
  const [order, setOrder] = useState("");
  async function upload(file: File): Promise<void> {
    setProgress({ done: 0, total: 1 });
    await act(imported, importFile(file, (order || undefined) as DateOrder, setProgress).catch(reworded));
    setProgress(undefined);
  }
  return (
    <Setting title="Import and export" about="Bring a file into this project, or take the project elsewhere.">
      {canWrite.value && (
        <div class="row">
          <Select label="Order of CSV dates" value={order} options={DATE_ORDERS} onChange={setOrder} />
          <FileButton accept=".jsonl,.json,.ndjson,.csv,.tsv,.txt" disabled={!!progress} onChoose={upload}>
            Import a file
          </FileButton>
        </div>
      )}
      <div class="row">
        <Select label="Export format" value={format} options={formats} onChange={setFormat} />
        <Button icon={Download} disabled={!pulse.value} onClick={() => download(format).catch(report)}>
          Export this project
        </Button>
      </div>
      {progress && <progress aria-label="Importing" value={progress.done} max={progress.total} />}
      <p class="muted">
        An import takes CSV or a memory server's file, and can be undone. Only Cairn's own format keeps sources and
        history; bring it back with <code>cairn import</code>, which also takes chat exports and folders. For a folder
        of Markdown notes, run <code>cairn export --format markdown FOLDER</code>.
      </p>
    </Setting>
  );
}
