import { Download } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { report } from "../../lib/acts.ts";
import { request } from "../../lib/api.ts";
import { pulse } from "../../lib/live.ts";
import { wordedNotices } from "../../lib/notices.ts";
import { canWrite, isOwner } from "../../lib/session.ts";
import { Button, Select } from "../../ui/button.tsx";
import { ImportFile } from "../../ui/import-file.tsx";
import { Notices } from "../../ui/states.tsx";
import { Setting } from "./setting.tsx";

/** Those that are one file. Cairn's own is for the owner only. */
const FORMATS: [name: string, title: string, holds: string][] = [
  ["cairn", "Cairn (everything)", "all of the project, with its sources and history"],
  ["memory", "Memory server", "entities and their present facts"],
  ["domain", "Domain Knowledge server", "entities, their facts that have not ended, and all links with their dates"],
  ["csv", "CSV", "entities and facts with their dates, for a spreadsheet"],
  ["graphml", "GraphML", "entities and their present facts, for graph tools such as Gephi"],
  ["mermaid", "Mermaid", "names and their present links, as a diagram"],
  ["anki", "Anki (topics due today)", "the names and descriptions of those topics, as cards"],
];

/** Gives what the server says of the file, such as what it left out. */
async function download(format: string): Promise<string[]> {
  const name = pulse.peek()?.project ?? "";
  const response = await request("GET", `v1/export?${new URLSearchParams({ format, project: name })}`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = /filename="(.+)"/.exec(response.headers.get("content-disposition") ?? "")?.[1] ?? name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  const notices = response.headers.get("cairn-notices");
  return notices ? wordedNotices(decodeURIComponent(notices).split("\n")) : [];
}

export function Transfer(): VNode {
  const formats = FORMATS.filter(([name]) => name !== "cairn" || isOwner.value).map(
    ([name, title]): [string, string] => [name, title],
  );
  const [chosen, setFormat] = useState<string>();
  const format = chosen ?? formats[0]?.[0] ?? "memory";
  const [last, setLast] = useState<{ of: string; notices: string[] }>();
  const of = `${format} ${pulse.value?.project}`;
  const run = (): Promise<void> => download(format).then((notices) => setLast({ of, notices }), report);
  return (
    <Setting title="Import and export" about="Bring a file into this project, or take the project elsewhere.">
      {canWrite.value && (
        <div class="row">
          <ImportFile />
          <span class="muted">
            An export, a sheet, a chat archive or a document. You see first what it would add here.
          </span>
        </div>
      )}
      <div class="row">
        <Select label="Export format" value={format} options={formats} onChange={setFormat} />
        <Button icon={Download} disabled={!pulse.value} onClick={run}>
          Export this project
        </Button>
      </div>
      <p class="muted">
        This format holds {FORMATS.find(([name]) => name === format)?.[2]}. An import brings that back.
      </p>
      {last?.of === of && <Notices notices={last.notices} />}
    </Setting>
  );
}
