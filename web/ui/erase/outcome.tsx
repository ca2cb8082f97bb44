import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { report, toast } from "../../lib/acts.ts";
import { call, type Input } from "../../lib/api.ts";
import { type Erasing, eraseWords, erasing } from "../../lib/erasing.ts";
import { Button } from "../button.tsx";
import { Choice } from "../choice.tsx";
import { Dialog } from "../dialog.tsx";
import { type EraseResult, inWords, isElsewhere, isProjectName, type Place } from "./places.tsx";
import { Remaining } from "./remaining.tsx";

export interface Erased {
  asked: Input<"erase">;
  result: EraseResult;
  /** The record that was erased, such as "this fact", unless words were looked for everywhere. */
  what?: string;
  /** Words of that record that look like a password, and where they still stand. */
  codes: { words: string; places: Place[] }[];
}

const BACKUPS = "Backups, exports and imported files made earlier still have it.";

/** The other notices are put in this dialog's own words. */
const noticesOf = ({ notices = [] }: EraseResult): string[] =>
  notices.filter((notice) => /^(Of \d+ records|In names,|A user whose name)/.test(notice));

/** What an erase has left once these records have gone too. */
export function without({ result, ...erased }: Erased, gone: readonly string[]): Erased {
  const stays = (id: string): boolean => !gone.includes(id);
  const left = (result.left ?? []).flatMap((place) => {
    const ids = place.ids.filter(stays);
    const rows = place.rows - place.ids.length + ids.length;
    return rows > 0 ? { ...place, ids, rows } : [];
  });
  return { ...erased, result: { ...result, left, remaining: result.remaining?.filter(stays) } };
}

export const isFinished = ({ result: { left = [], remaining = [], copies, pending }, codes }: Erased): boolean =>
  left.length + remaining.length + codes.length === 0 && !copies && !pending;

/** Says no more than was checked: "for good" needs every project and the database's files to have been searched. */
export function announce({ what, result, asked }: Erased): void {
  const { clean, partial } = result;
  const [message, limit] = what
    ? [`Erased ${what}`, "A word of it may still stand in other sentences."]
    : partial
      ? ["Erased from the projects that were searched", "Some private projects were not."]
      : clean
        ? ["Erased for good"]
        : clean === false
          ? ["Erased from memory and its history", "The same letters still occur somewhere in the database's files."]
          : ["Erased from memory and its history", "PostgreSQL's own files keep deleted text until VACUUM FULL."];
  const remedy = what ? { label: "Erase words…", run: () => eraseWords("", { project: asked.project }) } : undefined;
  toast.value = { message, detail: [...noticesOf(result), limit, BACKUPS].filter(Boolean).join(" "), remedy };
}

/** The records of one project that still have the text. */
function theRest({ left = [] }: EraseResult): Erasing | undefined {
  const first = left.find(({ ids }) => ids.length > 0);
  const places = left.filter(({ project, ids }) => project === first?.project && ids.length > 0);
  const ids = places.flatMap((place) => place.ids);
  return first && { what: "the rest", shown: inWords(places), target: { project: first.project, ids } };
}

interface Props {
  outcome: Erased;
  onChange(outcome: Erased | undefined): void;
}

/** What an erase has left, with the way to finish it. */
export function OutcomeDialog({ outcome, onChange }: Props): VNode {
  const { result, codes, asked } = outcome;
  const { left = [], remaining = [], copies = [], pending } = result;
  const { project, words = [], allProjects } = asked;
  const here = project ? { project } : undefined;
  const spellings = left.length > 0 ? (result.spellings ?? []) : [];
  const [chosen, setChosen] = useState<string[]>([]);
  const isInOthers = words.length > 0 && !result.secrets && !allProjects && left.some(isElsewhere);
  // Another spelling may be another word, so its records are never taken wholesale.
  const rest = spellings.length === 0 && !isInOthers && theRest(result);
  const close = (): void => onChange(undefined);
  function goOn(to: Erasing): void {
    close();
    erasing.value = to;
  }
  function eraseAlso(what: string, more: string[], allProjects?: boolean): void {
    const all = [...new Set([...words, ...more])];
    goOn({ what, shown: all.join(", "), target: { ...here, words: all, allProjects } });
  }
  async function cleanFiles(): Promise<void> {
    const { pending, clean } = await call("erase", { finish: true });
    onChange({ ...outcome, result: { ...result, pending, clean } });
  }
  return (
    <Dialog title="Erased, but not everywhere" onClose={close}>
      <div class="stack">
        {left.length > 0 && <p>The text is still in {inWords(left)}.</p>}
        {spellings.length > 0 && <p>It stays where it may be another word. Choose the spellings that you mean.</p>}
        {spellings.map((spelling) => (
          <Choice
            key={spelling}
            type="checkbox"
            name="spelling"
            title={spelling}
            checked={chosen.includes(spelling)}
            onChange={(on) => setChosen(on ? [...chosen, spelling] : chosen.filter((one) => one !== spelling))}
          />
        ))}
        {remaining.length > 0 && <Remaining ids={remaining} project={project} onLeave={close} />}
        {noticesOf(result).map((notice) => (
          <p key={notice}>{notice}</p>
        ))}
        {left.some(isProjectName) && <p>A project's name has it. Rename the project in Settings, and erase again.</p>}
        {codes.map(({ words, places }) => (
          <p key={words}>
            “{words}” is still in {inWords(places)}.{" "}
            <Button onClick={() => goOn({ words, target: here })}>Erase these words everywhere…</Button>
          </p>
        ))}
        {pending && (
          <p>
            The database's files still have it, because they could not be rewritten just now. Another program may be
            reading them. <Button onClick={() => cleanFiles().catch(report)}>Clean the files</Button>
          </p>
        )}
        {copies.map((file) => (
          <p key={file}>
            Cairn put <code>{file}</code> aside earlier, and it has the text. Delete that file.
          </p>
        ))}
        <footer>
          <Button onClick={close}>Leave it</Button>
          {isInOthers && (
            <Button tone="danger" onClick={() => eraseAlso("these words in every project", [], true)}>
              Erase in other projects…
            </Button>
          )}
          {spellings.length > 0 && (
            <Button
              tone="danger"
              disabled={chosen.length === 0}
              onClick={() => eraseAlso("these spellings", chosen, allProjects)}
            >
              Erase these spellings…
            </Button>
          )}
          {rest && (
            <Button tone="danger" onClick={() => goOn(rest)}>
              Erase the rest…
            </Button>
          )}
        </footer>
      </div>
    </Dialog>
  );
}
