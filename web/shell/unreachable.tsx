import type { VNode } from "preact";
import type { Failure } from "../lib/api.ts";
import { Stones } from "../ui/states.tsx";

/** For a page that has its token, and cannot yet ask whose it is. */
export function Unreachable({ failure }: { failure: Failure }): VNode {
  return (
    <main class="sign-in">
      <Stones />
      <h1>Reconnecting…</h1>
      <p class="lead">You have not been signed out. This page keeps trying.</p>
      <p class="notice" role="status">
        {failure.message}
      </p>
    </main>
  );
}
