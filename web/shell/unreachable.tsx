import type { VNode } from "preact";
import type { Failure } from "../lib/api.ts";
import { Problem, Stones } from "../ui/states.tsx";

/** For a page that has its token, and cannot yet ask whose it is. */
export function Unreachable({ failure }: { failure: Failure }): VNode {
  return (
    <main class="sign-in">
      <Stones />
      <h1>Reconnecting…</h1>
      <p class="lead">You have not been signed out. This page keeps trying.</p>
      <Problem failure={failure} />
    </main>
  );
}
