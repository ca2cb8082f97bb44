import type { ComponentChildren, VNode } from "preact";

interface Props {
  type: "radio" | "checkbox";
  name: string;
  title: string;
  checked: boolean;
  disabled?: boolean;
  children?: ComponentChildren;
  onChange(checked: boolean): void;
}

/** One row of a card of choices. */
export function Choice({ type, name, title, checked, disabled, children, onChange }: Props): VNode {
  return (
    <label class="choice">
      <input
        type={type as "radio"}
        name={name}
        checked={checked}
        disabled={disabled}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span>
        <strong>{title}</strong> <span class="muted">{children}</span>
      </span>
    </label>
  );
}
