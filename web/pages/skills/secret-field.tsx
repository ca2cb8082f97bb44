import type { VNode } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { count } from "../../lib/format.ts";

const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, "\n");

/** A masked text area, since a password input turns line breaks into spaces. */
export function SecretField({ onInput }: { onInput(value: string): void }): VNode {
  const [size, setSize] = useState("");
  const pasted = useRef("");
  const hint = useId();
  function read(shown: string): void {
    // A text area drops the carriage returns of a paste.
    const value = shown.replace(withLineFeeds(pasted.current), () => pasted.current);
    const lines = shown.replace(/\n$/, "").split("\n").length;
    const ending = shown.endsWith("\n") ? ", with a line break at the end" : "";
    setSize(value && `${count([...value].length, "character")} on ${count(lines, "line")}${ending}.`);
    onInput(value);
  }
  return (
    <>
      <label class="field">
        <span>Value</span>
        <textarea
          class="masked"
          required
          autocomplete="off"
          autocapitalize="off"
          autocorrect="off"
          spellcheck={false}
          aria-describedby={hint}
          onPaste={({ clipboardData }) => {
            pasted.current = clipboardData?.getData("text/plain") ?? "";
          }}
          onInput={({ currentTarget }) => read(currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
      </label>
      <p id={hint} class="muted">
        {size || "Paste it as it is, on any number of lines. Shift+Enter starts a new line."}
      </p>
    </>
  );
}
