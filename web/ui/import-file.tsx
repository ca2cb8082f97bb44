import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { actOrThrow } from "../lib/acts.ts";
import { asFailure, type Failure, type Input, type Result } from "../lib/api.ts";
import { count, counts } from "../lib/format.ts";
import { pulse } from "../lib/live.ts";
import { wordedProblem } from "../lib/notices.ts";
import { createProject } from "../lib/projects.ts";
import { go, project, route } from "../lib/route.ts";
import { hasAllProjects, projectLabel } from "../lib/session.ts";
import { callWithFile, type Progress } from "../lib/upload.ts";
import { Segments, Select } from "./button.tsx";
import { Field, FormDialog, type Values } from "./dialog.tsx";
import { FileButton } from "./file-button.tsx";
import { Notices, Problem } from "./states.tsx";

type Summary = Result<"import">;

const MOST_SKIPS_SHOWN = 5;
const DATE_ORDERS: [string, string][] = [
  ["", "Dates: detect"],
  ["dmy", "Dates: day first"],
  ["mdy", "Dates: month first"],
];

/** Refusals that any project would give. Others, such as a policy's, are about the open one. */
const FAULT_OF_THE_FILE = /^(unsupported_format|unreadable_file|damaged_\w+|\w+_export|limit_exceeded|invalid_input)$/;

/** Empty if it comes to nothing. */
function inWords(amounts: Summary["added"]): string {
  const { entities, observations = 0, relations = 0, sources, passages } = amounts ?? {};
  return counts({ source: sources, passage: passages, entity: entities, fact: observations + relations });
}

function imported({ added, edited, skipped = [], change }: Summary): string {
  const what = inWords(added) || inWords(edited);
  const left = skipped.length > 0 ? `. Skipped ${count(skipped.length, "line")}` : "";
  return (what || change ? `Imported ${what}`.trim() : "Nothing was added") + left;
}

function Preview({ summary }: { summary: Summary }): VNode {
  const { added, known, edited, removed, projects = [], skipped = [], notices } = summary;
  const others = { "It changes": edited, "It removes": removed, "The project already has": known };
  return (
    <div class="stack">
      <p>
        <strong>It adds {inWords(added) || "nothing"}.</strong>
        {Object.entries(others).map(([lead, amounts]) => inWords(amounts) && ` ${lead} ${inWords(amounts)}.`)}
        {projects.length > 0 && ` Each user’s memories go to their own project: ${count(projects.length, "project")}.`}
      </p>
      <Notices
        notices={[
          ...(notices ?? []),
          ...skipped
            .slice(0, MOST_SKIPS_SHOWN)
            .map(({ line, reason }) => wordedProblem(`Skips line ${line}: ${reason}`)),
          ...(skipped.length > MOST_SKIPS_SHOWN
            ? [`And ${count(skipped.length - MOST_SKIPS_SHOWN, "more line")}.`]
            : []),
        ]}
      />
    </div>
  );
}

/** Shows what a file would do to the open project, and imports it there or into a new one. */
export function ImportDialog({ file, onClose }: { file: File; onClose(): void }): VNode {
  const [isNew, setNew] = useState(false);
  const [order, setOrder] = useState("");
  const [preview, setPreview] = useState<{ summary?: Summary; failure?: Failure }>({});
  const [progress, setProgress] = useState<Partial<Progress>>();
  /** So that a second try does not trip over the project that the first one made. */
  const made = useRef<string>();
  const input = { project: project.value, dateOrder: (order || undefined) as Input<"import">["dateOrder"] };
  useEffect(() => {
    let isWanted = true;
    setPreview({});
    callWithFile("import", { ...input, dryRun: true }, file)
      .then(
        (summary) => ({ summary }),
        (error) => ({ failure: asFailure(error) }),
      )
      .then((found) => isWanted && setPreview(found));
    return () => {
      isWanted = false;
    };
  }, [file, order]);

  async function bring(value: Values): Promise<void> {
    const into = isNew ? value("project") : input.project;
    if (isNew && into && made.current !== into) await createProject(into);
    made.current = into;
    setProgress({});
    const write = callWithFile("import", { ...input, project: into }, file, setProgress).finally(() =>
      setProgress(undefined),
    );
    await actOrThrow(imported, write, { project: into });
    if (isNew) go(route.peek().page, { project: into });
  }

  const { summary } = preview;
  const failure = isNew && !FAULT_OF_THE_FILE.test(preview.failure?.code ?? "") ? undefined : preview.failure;
  const isRead = Boolean(summary ?? preview.failure);
  return (
    <FormDialog
      title="Import a file"
      action="Import"
      disabled={!isRead || Boolean(failure)}
      onSubmit={bring}
      onClose={onClose}
    >
      <p class="target">{file.name}</p>
      <div class="row">
        {hasAllProjects.value && (
          <Segments
            label="Where"
            value={isNew}
            options={[
              [false, `Into ${projectLabel(pulse.value?.project ?? "this project")}`],
              [true, "Into a new project"],
            ]}
            onChange={setNew}
          />
        )}
        {(/\.[ct]sv$/i.test(file.name) || order || failure?.fix.includes("--date-order")) && (
          <Select label="Order of CSV dates" value={order} options={DATE_ORDERS} onChange={setOrder} />
        )}
      </div>
      {isNew && <Field label="Name of the new project" name="project" required />}
      {isNew && <p class="muted">It gets all that the file holds. No other project changes.</p>}
      {!isNew && summary && <Preview summary={summary} />}
      {failure && <Problem failure={failure} />}
      {!isRead && <progress aria-label="Reading the file" />}
      {progress && <progress aria-label="Importing" value={progress.total && progress.done} max={progress.total} />}
    </FormDialog>
  );
}

export function ImportFile(): VNode {
  const [file, setFile] = useState<File>();
  return (
    <>
      <FileButton onChoose={async (chosen) => setFile(chosen)}>Import a file</FileButton>
      {file && <ImportDialog file={file} onClose={() => setFile(undefined)} />}
    </>
  );
}
