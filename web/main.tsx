import { render, type VNode } from "preact";
import { guardClicks } from "./lib/clicks.ts";
import { project, route } from "./lib/route.ts";
import { outage, session, startSession } from "./lib/session.ts";
import { ConsentPage } from "./pages/consent/consent.tsx";
import { Shell } from "./shell/shell.tsx";
import { SignIn } from "./shell/sign-in.tsx";
import { Unreachable } from "./shell/unreachable.tsx";
import "./lib/theme.ts";

function Console(): VNode | null {
  if (outage.value && !session.value) return <Unreachable failure={outage.value} />;
  if (session.value === undefined) return null;
  if (route.value.page === "consent") return <ConsentPage />;
  return session.value ? (
    <Shell key={project.value} />
  ) : (
    <SignIn lead="See, correct and undo what your agents remember." />
  );
}

startSession();
guardClicks();
render(<Console />, document.getElementById("console") ?? document.body);
