import { X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { report } from "../lib/acts.ts";
import { asFailure, type Failure } from "../lib/api.ts";
import { Button } from "./button.tsx";
import { Problem } from "./states.tsx";
import { useUnsaved } from "./unsaved.ts";

interface Props {
  title: string;
  children: ComponentChildren;
  onClose(): void;
}

/** Esc and the close button ask before they discard what was typed, and do nothing while it is `busy`. */
export function Dialog({ title, busy, children, onClose }: Props & { busy?: boolean }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const isUnsaved = useUnsaved(dialog);
  const [asking, setAsking] = useState(false);
  function leave(): void {
    if (busy) return;
    if (isUnsaved()) setAsking(true);
    else onClose();
  }
  const focusField = (): void => dialog.current?.querySelector<HTMLElement>("input, textarea")?.focus();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    focusField();
    // Closing, unlike removing, hands the focus back.
    return () => element?.close();
  }, []);
  useLayoutEffect(() => {
    // A browser lets a page refuse only the first cancel event, so the key is stopped before it becomes one.
    function onKey(event: KeyboardEvent): void {
      const isOnTop = [...document.querySelectorAll("dialog[open]")].at(-1) === dialog.current;
      if (event.key !== "Escape" || event.defaultPrevented || event.isComposing || !isOnTop) return;
      event.preventDefault();
      leave();
    }
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  });
  /** The browser has closed it, as for a phone's back gesture. */
  function closed(): void {
    if (!dialog.current?.isConnected) return;
    if (busy || isUnsaved()) dialog.current.showModal();
    leave();
  }
  function keep(): void {
    setAsking(false);
    focusField();
  }
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={closed} onInput={() => setAsking(false)}>
      <header>
        <h2 id={id}>{title}</h2>
        <Button icon={X} label="Close" tone="quiet" disabled={busy} onClick={leave} />
      </header>
      {asking && !busy && (
        <div class="notice discard" role="alert">
          <p>Discard what you entered?</p>
          <Button onClick={keep}>Keep editing</Button>
          <Button tone="danger" onClick={onClose}>
            Discard
          </Button>
        </div>
      )}
      {children}
    </dialog>
  );
}

export type Values = (name: string) => string;

export function valuesOf(form: HTMLFormElement): Values {
  const data = new FormData(form);
  return (name) => String(data.get(name) ?? "").trim();
}

interface FormProps extends Props {
  action: string;
  danger?: boolean;
  disabled?: boolean;
  /** If it throws, the dialog stays open and shows why. */
  onSubmit(values: Values): Promise<unknown>;
}

/** What was sent cannot be called back, so it stays open until the answer comes. */
export function FormDialog({ title, action, danger, disabled, children, onSubmit, onClose }: FormProps): VNode {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  async function submit(form: HTMLFormElement): Promise<void> {
    if (busy || disabled) return;
    setBusy(true);
    setFailure(undefined);
    await onSubmit(valuesOf(form)).then(onClose, (error) =>
      // Leaving the page takes the dialog with it.
      form.isConnected ? setFailure(asFailure(error)) : report(error),
    );
    setBusy(false);
  }
  return (
    <Dialog title={title} busy={busy} onClose={onClose}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
      >
        {children}
        {failure && <Problem failure={failure} />}
        <footer>
          <Button disabled={busy} onClick={onClose}>
            Cancel
          </Button>
          <Button submit tone={danger ? "danger" : "primary"} disabled={busy || disabled}>
            {action}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

interface FieldProps {
  label: string;
  name: string;
  initial?: string;
  placeholder?: string;
  required?: boolean;
  list?: string;
  type?: "password" | "date" | "datetime-local";
  onInput?(value: string): void;
}

export function Field({ label, initial, onInput, type, ...rest }: FieldProps): VNode {
  return (
    <label class="field">
      <span>{label}</span>
      <input
        {...rest}
        type={type as "text"}
        defaultValue={initial}
        autocomplete="off"
        onInput={(event) => onInput?.(event.currentTarget.value)}
      />
    </label>
  );
}

/** A dialog for what cannot be undone: the action stays off until `word` is typed. */
export function ConfirmDialog({ word, children, ...form }: FormProps & { word: string }): VNode {
  const [typed, setTyped] = useState("");
  return (
    <FormDialog {...form} danger disabled={form.disabled || typed.trim() !== word}>
      {children}
      <Field label={`Type “${word}” to confirm`} name="confirm" onInput={setTyped} />
    </FormDialog>
  );
}
