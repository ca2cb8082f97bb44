import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { call, type Input } from "../../lib/api.ts";
import { forgetErased } from "../../lib/browser-traces.ts";
import { codesIn, type Erasing, eraseWords, erasing, MASK } from "../../lib/erasing.ts";
import { count } from "../../lib/format.ts";
import { wrote } from "../../lib/live.ts";
import { useDebounced, useLoad } from "../../lib/query.ts";
import { Button } from "../button.tsx";
import { Choice } from "../choice.tsx";
import { ConfirmDialog } from "../dialog.tsx";
import { Loaded } from "../states.tsx";
import { announce, type Erased, isFinished, OutcomeDialog, without } from "./outcome.tsx";
import { isElsewhere, listed } from "./places.tsx";
import { Preview, reach } from "./preview.tsx";

/** A preview reads the whole project, so it waits for a pause in the typing. */
const PAUSE_MS = 400;

/** The server looks for nothing shorter. */
const isLongEnough = (words: string): boolean => new TextEncoder().encode(words).length > 2;

async function codesLeft(all: string[], { project }: Input<"erase">): Promise<Erased["codes"]> {
  const codes: Erased["codes"] = [];
  for (const words of all) {
    const { found = [], left = [] } = await call("erase", {
      ...(project && { project }),
      words: [words],
      dryRun: true,
    });
    const places = [...found, ...left.filter(isElsewhere)];
    if (places.length > 0) codes.push({ words, places });
  }
  return codes;
}

function EraseDialog({ subject, onErased }: { subject: Erasing; onErased(outcome: Erased): void }): VNode {
  const record = "what" in subject ? subject : undefined;
  const [typed, setTyped] = useState("words" in subject ? subject.words : "");
  const [allProjects, setAllProjects] = useState(subject.target?.allProjects ?? false);
  const [withSecrets, setWithSecrets] = useState(true);
  const words = useDebounced(typed.trim(), PAUSE_MS);
  const asked: Input<"erase"> = record
    ? { ...record.target, secrets: withSecrets && !record.target.words, allProjects }
    : { ...subject.target, words: [words], secrets: words.includes(MASK), allProjects };
  const load = async () => (record || isLongEnough(words) ? call("erase", { ...asked, dryRun: true }) : null);
  const preview = useLoad(JSON.stringify(asked), load, { hold: true });
  const result = preview.data;
  const isCurrent = !preview.loading && words === typed.trim();
  const isReady = isCurrent && result && (record || reach(result) || result.left?.length || result.copies);
  const isByWords = Boolean(asked.words || result?.secrets);
  const { text = "", also = [] } = record ?? {};
  const codes = (record ? (text ? [...also, text] : []) : [typed]).flatMap((one) => codesIn(one));
  const origin = { project: asked.project, shownIn: record?.target.ids?.[0] };
  const offered = [...new Set(codes)].filter((code) => code !== typed.trim());

  async function erase(): Promise<void> {
    const done = await call("erase", asked);
    // A link's other end outlasts the link, so only a statement's own text is dropped with it.
    const shown = record?.shown ?? "";
    const texts = asked.words ?? [shown.endsWith(`: ${text}`) ? text : shown, ...also, ...offered];
    forgetErased(texts, { masked: Boolean(done.secrets) });
    // The erase has been made, so a failure to look further must not read as its failure.
    const left = await codesLeft(record ? offered : [], asked).catch(() => []);
    onErased({ asked, result: done, what: asked.words || done.secrets ? undefined : record?.what, codes: left });
    // Last, or the preview would be asked for again, of what has gone.
    wrote();
  }
  function close(): void {
    if (erasing.peek() === subject) erasing.value = undefined;
  }
  return (
    <ConfirmDialog
      title={record ? `Erase ${record.what}?` : "Erase these words everywhere"}
      action="Erase for good"
      word="erase"
      disabled={!isReady}
      onSubmit={erase}
      onClose={close}
    >
      {record ? (
        <p class="target">{record.shown}</p>
      ) : (
        <label class="field">
          <span>Words to erase</span>
          <textarea
            rows={2}
            value={typed}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
      )}
      {also.length > 0 && <p class="muted">With it goes {listed(also.map((one) => `“${one}”`))}.</p>}
      {record?.text && (
        <p class="muted">Other sentences may have a password or a name from it. To take that out of all of them:</p>
      )}
      {(record?.text || offered.length > 0) && (
        <div class="row erase-codes">
          {offered.map((code) => (
            <Button key={code} onClick={() => (record ? eraseWords(code, origin) : setTyped(code))}>
              {record ? `Erase “${code}” everywhere…` : `Only “${code}”`}
            </Button>
          ))}
          {record?.text && (
            <Button onClick={() => eraseWords(record.text, origin)}>Erase these words everywhere…</Button>
          )}
        </div>
      )}
      <div class="stack" aria-live="polite" aria-busy={!isCurrent}>
        <Loaded query={preview}>
          {(shown) =>
            shown ? (
              <Preview
                result={shown}
                otherwise={
                  record ? "This destroys its text." : "Nothing here has exactly these words. Try fewer of them."
                }
              />
            ) : (
              <p class="muted">
                Type a password, a name or a sentence, of three letters or more, to see where it stands.
              </p>
            )
          }
        </Loaded>
      </div>
      {!record && Boolean(result?.secrets) && (
        <p>
          What is erased is the {count(result?.secrets ?? 0, "secret")} behind {MASK}, wherever it stands.
        </p>
      )}
      {record && (!withSecrets || Boolean(result?.secrets)) && (
        <Choice
          type="checkbox"
          name="secrets"
          title="Erase its key or password everywhere"
          checked={withSecrets}
          onChange={(checked) => {
            setWithSecrets(checked);
            setAllProjects(false);
          }}
        >
          It is shown as {MASK}, but other records may have it too.
        </Choice>
      )}
      {(allProjects || (isByWords && (result?.partial || result?.left?.some(isElsewhere)))) && (
        <Choice type="checkbox" name="all" title="In every project" checked={allProjects} onChange={setAllProjects} />
      )}
      <p class="muted">
        The text leaves the history too, so <strong>this cannot be undone.</strong> Backups made earlier still hold it.
        To remove something in a way that can be undone, use Forget.
      </p>
    </ConfirmDialog>
  );
}

/** The erase that is being asked about, and after it, what it left. */
export function EraseDialogs(): VNode | null {
  const [outcome, setOutcome] = useState<Erased>();
  // What is asked about belongs to this project.
  useLayoutEffect(
    () => () => {
      erasing.value = undefined;
    },
    [],
  );
  function show(next: Erased | undefined): void {
    const isDone = next && isFinished(next);
    if (isDone) announce(next);
    setOutcome(isDone ? undefined : next);
  }
  /** After one of the records that an erase left, the list of the others comes back. */
  function erased(next: Erased): void {
    const rest = outcome && without(outcome, next.asked.ids ?? []);
    if (!rest || isFinished(rest)) show(next);
    else
      show({
        ...rest,
        result: { ...rest.result, pending: next.result.pending },
        codes: [...rest.codes, ...next.codes],
      });
  }
  const subject = erasing.value;
  if (subject) return <EraseDialog key={subject} subject={subject} onErased={erased} />;
  return outcome ? <OutcomeDialog outcome={outcome} onChange={show} /> : null;
}
