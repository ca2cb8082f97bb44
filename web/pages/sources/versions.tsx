import type { VNode } from "preact";
import { act } from "../../lib/acts.ts";
import { call, type Result } from "../../lib/api.ts";
import { count } from "../../lib/format.ts";
import { useLoad } from "../../lib/query.ts";
import { route } from "../../lib/route.ts";
import { When } from "../../ui/bits.tsx";
import { Loaded } from "../../ui/states.tsx";
import { VersionPicker } from "../../ui/version-picker.tsx";
import { Code } from "../skills/code.tsx";

export type Version = Result<"sourceVersions">["versions"][number];

const HOW: Record<Version["how"], string> = {
  first: "First stored",
  added: "Added to",
  replaced: "Written",
  undo: "Brought back by an undo",
};

const FIXED = {
  file: "This source is read from a file. To go back, put this text in the file.",
  conversation: "A conversation is only added to. To go back, undo the later additions under Changes.",
};

function goBack(name: string, { id, number }: Version): Promise<unknown> {
  const said = ({ change, unquoted }: Result<"sourceRestore">): string =>
    change
      ? `Went back to version ${number}${unquoted > 0 ? `. To review, as the quote has gone: ${count(unquoted, "fact")}` : ""}`
      : "It says that already";
  return act(said, call("sourceRestore", { name, version: id }));
}

/** A source in one of its versions, alone or against another. The address holds the choice. */
export function Versions({ name, versions }: { name: string; versions: [Version, ...Version[]] }): VNode {
  const { params } = route.value;
  const [current] = versions;
  const shown = versions.find(({ id }) => id === params.version) ?? current;
  const against = versions.find(({ id }) => id === params.against && id !== shown.id);
  const read = (version?: Version) => version && call("sourceVersions", { name, version: version.id });
  const texts = useLoad(JSON.stringify([name, shown.id, against?.id]), () => Promise.all([read(shown), read(against)]));
  const fixedBy = texts.data?.[0]?.fixedBy;
  return (
    <section class="stack source-versions" aria-label="Versions" aria-busy={texts.loading}>
      <div class="row">
        <VersionPicker
          versions={versions}
          shown={shown.id}
          against={against?.id}
          goBack={fixedBy ? undefined : () => goBack(name, shown)}
          busy={texts.loading}
        />
      </div>
      <div class="meta">
        {shown !== current && <span class="badge warn">Not current</span>}
        <span>
          {fixedBy === "file" && shown.how !== "undo" ? "Read from its file" : `${HOW[shown.how]} by ${shown.writer}`},{" "}
          <When at={shown.at} />
        </span>
        {shown !== current && fixedBy && <span>{FIXED[fixedBy]}</span>}
      </div>
      <Loaded query={texts}>{([is, was]) => <Code text={is?.text ?? ""} before={was?.text} />}</Loaded>
    </section>
  );
}
