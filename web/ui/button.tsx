import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";

interface Props {
  children?: ComponentChildren;
  icon?: LucideIcon;
  /** Names a button that shows only its icon, or the same words as others. */
  label?: string;
  /** The key that does the same. */
  hint?: string;
  tone?: "primary" | "danger" | "quiet";
  submit?: boolean;
  disabled?: boolean;
  pressed?: boolean;
  /** Each of several quick clicks counts, as on a zoom button. */
  repeats?: boolean;
  onClick?(): unknown;
}

export function Button({
  children,
  icon: Icon,
  label,
  hint,
  tone,
  submit,
  disabled,
  pressed,
  repeats,
  onClick,
}: Props): VNode {
  return (
    <button
      type={submit ? "submit" : "button"}
      class={`button ${tone ?? ""} ${children ? "" : "icon-only"}`}
      aria-label={label}
      aria-pressed={pressed}
      data-repeats={repeats}
      title={label}
      disabled={disabled}
      onClick={() => onClick?.()}
    >
      {Icon && <Icon size={15} aria-hidden />}
      {children}
      {hint && <kbd aria-hidden>{hint}</kbd>}
    </button>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: [value: T, text: string][];
  onChange(value: T): void;
}

export function Segments<T>({ label, value, options, onChange }: ChoiceProps<T>): VNode {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={text} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export function Select({ label, value, options, onChange }: ChoiceProps<string>): VNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}
