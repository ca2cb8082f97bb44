import { LogOut } from "lucide-preact";
import type { VNode } from "preact";
import { hasAllProjects, isOwner, session, signOut } from "../../lib/session.ts";
import { chosenTheme } from "../../lib/theme.ts";
import { Button, Segments } from "../../ui/button.tsx";
import { ConnectRecipes } from "../../ui/connect.tsx";
import { PageHead } from "../../ui/states.tsx";
import { Policy, Rejections } from "./control.tsx";
import { Folders } from "./folders.tsx";
import { Grants } from "./grants.tsx";
import { Projects } from "./projects.tsx";
import { Setting } from "./setting.tsx";
import { Tokens } from "./tokens.tsx";
import { Transfer } from "./transfer.tsx";

const THEMES: [string | undefined, string][] = [
  [undefined, "System"],
  ["light", "Light"],
  ["dark", "Dark"],
];

export function SettingsPage(): VNode {
  const { user, role } = session.value ?? {};
  const managesTokens = isOwner.value && hasAllProjects.value;
  return (
    <>
      <PageHead title="Settings" lead={`Signed in as ${user && user !== role ? `${user} (${role})` : role}.`}>
        <Button icon={LogOut} onClick={signOut}>
          Sign out
        </Button>
      </PageHead>
      <Policy />
      {isOwner.value && <Rejections />}
      <Projects />
      {managesTokens && <Folders />}
      {managesTokens && <Tokens />}
      <Grants everyones={managesTokens} />
      <Transfer />
      <Setting title="Connect a client" about="Any MCP client can use this memory.">
        <div class="card padded">
          <ConnectRecipes />
        </div>
      </Setting>
      <Setting title="Appearance" about="For this browser.">
        <Segments
          label="Theme"
          value={chosenTheme.value}
          options={THEMES}
          onChange={(next) => {
            chosenTheme.value = next;
          }}
        />
      </Setting>
    </>
  );
}
