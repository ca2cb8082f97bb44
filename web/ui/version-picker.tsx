import { Undo2 } from "lucide-preact";
import type { VNode } from "preact";
import { ago } from "../lib/format.ts";
import { setParams } from "../lib/route.ts";
import { Button, Select } from "./button.tsx";

interface Props {
  /** Newest first. `id` is what the address holds. */
  versions: { id: string; number: number; at: string }[];
  shown: string;
  against?: string;
  /** Makes the shown version the newest, and gives a result if that worked. Absent if it may not be done. */
  goBack?(): Promise<unknown>;
  busy?: boolean;
}

const show = (version?: string): void => setParams({ version, against: undefined });

/** Chooses a version, and one to compare it with, in the address. */
export function VersionPicker({ versions, shown, against = "", goBack, busy }: Props): VNode {
  const current = versions[0]?.id;
  const options = (word: string): [string, string][] =>
    versions.map(({ id, number, at }) => [id, `${word} ${number}, ${id === current ? "current" : ago(at)}`]);
  return (
    <>
      <Select
        label="Version"
        value={shown}
        options={options("Version")}
        onChange={(id) => show(id === current ? undefined : id)}
      />
      {versions.length > 1 && (
        <Select
          label="Compare with"
          value={against}
          options={[["", "Compare with…"], ...options("Against version").filter(([id]) => id !== shown)]}
          onChange={(id) => setParams({ against: id })}
        />
      )}
      {shown !== current && goBack && (
        <Button icon={Undo2} disabled={busy} onClick={async () => (await goBack()) && show()}>
          Go back to this version
        </Button>
      )}
    </>
  );
}
