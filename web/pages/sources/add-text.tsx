import { Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { actOrThrow } from "../../lib/acts.ts";
import { asFailure, call, Failure } from "../../lib/api.ts";
import { textOf } from "../../lib/files.ts";
import { count } from "../../lib/format.ts";
import { useKeys } from "../../lib/keys.ts";
import { useDebounced, useLoad } from "../../lib/query.ts";
import { go } from "../../lib/route.ts";
import { canWrite } from "../../lib/session.ts";
import { Button } from "../../ui/button.tsx";
import { Field, FormDialog, type Values } from "../../ui/dialog.tsx";
import { FileButton } from "../../ui/file-button.tsx";
import { ImportDialog } from "../../ui/import-file.tsx";
import { Problem } from "../../ui/states.tsx";
import { freeName, isInUse, NameInUse, type Way } from "./name-in-use.tsx";

/** A longer file would make the field slow, so only its name is shown. */
const LONGEST_SHOWN = 100_000;

function AddDialog({ onClose }: { onClose(): void }): VNode {
  const [text, setText] = useState("");
  const [fileName, setFileName] = useState<string>();
  const [failure, setFailure] = useState<Failure>();
  const [extract, setExtract] = useState(true);
  const [name, setName] = useState("");
  /** What was put in the field for the person, who may type over it. */
  const [offered, setOffered] = useState<{ name: string }>();
  const [chosen, setChosen] = useState<{ name: string; way: Way }>();
  const [document, setDocument] = useState<File>();
  const sought = useDebounced(name);
  const taken = useLoad(sought, async () => (sought && (await isInUse(sought)) ? sought : undefined));
  const way = chosen?.name === name ? chosen.way : undefined;
  const isTaken = taken.data === name;
  function offer(other: string): void {
    setOffered({ name: other });
    setName(other);
  }
  async function choose(next: Way): Promise<void> {
    if (next === "rename") offer(await freeName(name));
    else setChosen({ name, way: next });
  }
  async function read(file: File): Promise<void> {
    if (/\.(pdf|doc[xm]?)$/i.test(file.name)) return setDocument(file);
    try {
      setText(await textOf(file));
      setFileName(file.name);
      if (name === "" || name === offered?.name) offer(file.name);
      setFailure(undefined);
    } catch (error) {
      setFailure(asFailure(error));
    }
  }
  async function add(value: Values): Promise<void> {
    const source = value("source");
    // The name may have been typed, or taken, since it was last looked up.
    if (!way && (await isInUse(source))) {
      taken.refresh();
      throw new Failure(
        "name_taken",
        "Nothing was added yet: that name is in use.",
        "Choose what to do with this text.",
      );
    }
    const write = call("ingest", {
      source,
      text,
      date: value("date") || undefined,
      extract,
      replace: way === "replace",
    });
    await actOrThrow(({ passages, replaced, job, notices = [] }) => {
      if (replaced) return `Stored a new version of ${source}`;
      const stored = count(passages, "passage");
      if (passages > 0) return way === "append" ? `Added ${stored} to ${source}` : `Stored ${stored}`;
      if (job) return "Drawing facts from the stored text";
      throw new Failure("known", "Nothing was added.", notices.join(" ") || "This source has that text already.");
    }, write);
    go("source", { name: source });
  }
  return (
    <>
      <FormDialog
        title="Add a text"
        action="Add"
        disabled={text.trim() === "" || (isTaken && !way)}
        onSubmit={add}
        onClose={onClose}
      >
        <div class="fields">
          <Field
            key={offered}
            label="Name"
            name="source"
            initial={offered?.name}
            placeholder="standup-12-march"
            required
            onInput={(typed) => setName(typed.trim())}
          />
          <Field label="Written on (optional)" name="date" type="date" />
        </div>
        {isTaken && (
          <NameInUse
            name={name}
            way={way}
            onChoose={(next) => choose(next).catch((error) => setFailure(asFailure(error)))}
          />
        )}
        {fileName && text.length > LONGEST_SHOWN ? (
          <p class="target">
            {fileName}, {count(text.length, "character")}
          </p>
        ) : (
          <label class="field">
            <span>Text</span>
            <textarea
              class="long"
              placeholder="Paste notes, a conversation or an article"
              value={text}
              onInput={(event) => setText(event.currentTarget.value)}
            />
          </label>
        )}
        <div class="row">
          <FileButton accept=".txt,.md,.markdown,.pdf,.docx,text/*" onChoose={read}>
            Choose a file
          </FileButton>
          <label class="inline-field">
            <input type="checkbox" checked={extract} onChange={() => setExtract(!extract)} />
            Draw facts from it
          </label>
        </div>
        {failure && <Problem failure={failure} />}
      </FormDialog>
      {document && <ImportDialog file={document} onClose={() => (text ? setDocument(undefined) : onClose())} />}
    </>
  );
}

export function AddText(): VNode | null {
  const [open, setOpen] = useState(false);
  useKeys({ n: canWrite.value && (() => setOpen(true)) });
  if (!canWrite.value) return null;
  return (
    <>
      <Button icon={Plus} hint="N" tone="primary" onClick={() => setOpen(true)}>
        Add a text
      </Button>
      {open && <AddDialog onClose={() => setOpen(false)} />}
    </>
  );
}
