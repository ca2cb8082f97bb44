import type { VNode } from "preact";
import { report as reportFailure, toast } from "../../lib/acts.ts";
import { call, type Input } from "../../lib/api.ts";
import { type Erasing, erasing } from "../../lib/erasing.ts";
import { count } from "../../lib/format.ts";
import { Button } from "../button.tsx";
import { Dialog } from "../dialog.tsx";
import { inWords, isElsewhere, isProjectName, leftIn, type Place, type Report } from "./places.tsx";

export interface Outcome {
  asked: Input<"erase">;
  report: Report;
  /** The record that was erased, such as "this fact", unless words were looked for everywhere. */
  what?: string;
  /** Words of that record that look like a password, and where they still stand. */
  codes: { words: string; places: Place[] }[];
}

const BACKUPS = "Backups, exports and imported files made earlier still have it.";

export const isFinished = ({ report: { left = [], remaining = [], copies, pending }, codes }: Outcome): boolean =>
  left.length + remaining.length + codes.length === 0 && !copies && !pending;

/** Says no more than was checked: "for good" needs every project and the database's files to have been searched. */
export function announce({ what, report: { clean, partial } }: Outcome): void {
  const [message, limit] = what
    ? [`Erased ${what}`, "A word of it may still stand in other sentences. Erase words finds those."]
    : partial
      ? ["Erased from the projects that were searched", "Some private projects were not."]
      : clean
        ? ["Erased for good"]
        : clean === false
          ? ["Erased from memory and its history", "The same letters still occur somewhere in the database's files."]
          : ["Erased from memory and its history", "PostgreSQL's own files keep deleted text until VACUUM FULL."];
  toast.value = { message, detail: [limit, BACKUPS].filter(Boolean).join(" ") };
}

/** The erase that takes what this one left, if one can. */
function nextErase({
  asked,
  report: { left = [], remaining = [], spellings = [], secrets },
}: Outcome): Erasing | undefined {
  const [what, { project, words }] = ["the rest", asked];
  const here = project ? { project } : {};
  if (words && !secrets && (spellings.length > 0 || left.some(isElsewhere))) {
    const all = [...new Set([...words, ...spellings])];
    const allProjects = asked.allProjects || left.some(isElsewhere);
    return { what, shown: all.join(", "), target: { ...here, words: all, allProjects } };
  }
  if (remaining.length > 0)
    return { what, shown: count(remaining.length, "record"), target: { ...here, ids: remaining } };
  const first = left.find(({ ids }) => ids.length > 0);
  const places = left.filter(({ project, ids }) => project === first?.project && ids.length > 0);
  const ids = places.flatMap((place) => place.ids);
  return first && { what, shown: inWords(places), target: { project: first.project, ids } };
}

interface Props {
  outcome: Outcome;
  onChange(outcome: Outcome | undefined): void;
}

/** What an erase has left, with the way to finish it. */
export function OutcomeDialog({ outcome, onChange }: Props): VNode {
  const { report, codes, asked } = outcome;
  const { left = [], remaining = [], copies = [], pending } = report;
  const next = nextErase(outcome);
  const close = (): void => onChange(undefined);
  function goOn(to: Erasing): void {
    close();
    erasing.value = to;
  }
  async function cleanFiles(): Promise<void> {
    const { pending, clean } = await call("erase", { finish: true });
    onChange({ ...outcome, report: { ...report, pending, clean } });
  }
  return (
    <Dialog title="Erased, but not everywhere" onClose={close}>
      <div class="stack">
        {left.length > 0 && <p>The text is still in {leftIn(report)}</p>}
        {left.length === 0 && remaining.length > 0 && (
          <p>What was erased is still mentioned in, or was the source of, {count(remaining.length, "record")}.</p>
        )}
        {left.some(isProjectName) && <p>A project's name has it. Rename the project in Settings, and erase again.</p>}
        {codes.map(({ words, places }) => (
          <p key={words}>
            “{words}” is still in {inWords(places)}.{" "}
            <Button onClick={() => goOn({ words, target: asked.project ? { project: asked.project } : undefined })}>
              Erase these words everywhere…
            </Button>
          </p>
        ))}
        {pending && (
          <p>
            The database's files still have it, because they could not be rewritten just now. Another program may be
            reading them. <Button onClick={() => cleanFiles().catch(reportFailure)}>Clean the files</Button>
          </p>
        )}
        {copies.map((file) => (
          <p key={file}>
            Cairn put <code>{file}</code> aside earlier, and it has the text. Delete that file.
          </p>
        ))}
        <footer>
          <Button onClick={close}>Leave it</Button>
          {next && (
            <Button tone="danger" onClick={() => goOn(next)}>
              Erase the rest…
            </Button>
          )}
        </footer>
      </div>
    </Dialog>
  );
}
