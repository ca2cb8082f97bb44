import type { VNode } from "preact";
import { asFailure, endedBecause } from "../lib/api.ts";
import { signInFailure, signInWith } from "../lib/session.ts";
import { Snippet } from "../ui/bits.tsx";
import { Button } from "../ui/button.tsx";
import { Field, valuesOf } from "../ui/dialog.tsx";
import { Problem, Stones } from "../ui/states.tsx";

export function SignIn({ lead }: { lead: string }): VNode {
  return (
    <main class="sign-in">
      <Stones />
      <h1>Sign in to Cairn</h1>
      <p class="lead">{lead}</p>
      {endedBecause.value && (
        <p class="notice" role="status">
          You were signed out. {endedBecause.value}
        </p>
      )}
      <form
        class="card padded stack"
        onSubmit={(event) => {
          event.preventDefault();
          signInWith(valuesOf(event.currentTarget)("token")).catch((error) => {
            signInFailure.value = asFailure(error);
          });
        }}
      >
        <p>Run this where Cairn is installed. It opens the console, signed in.</p>
        <Snippet label="the command" text="cairn console" />
        <hr />
        <Field
          label="Or paste a token"
          name="token"
          type="password"
          placeholder="A token, or the link that it prints"
          required
        />
        {signInFailure.value && <Problem failure={signInFailure.value} />}
        <Button submit tone="primary">
          Sign in
        </Button>
      </form>
    </main>
  );
}
