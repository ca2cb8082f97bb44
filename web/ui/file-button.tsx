import { Upload } from "lucide-preact";
import type { VNode } from "preact";

interface Props {
  children: string;
  accept?: string;
  disabled?: boolean;
  onChoose(file: File): Promise<unknown>;
}

export function FileButton({ children, accept, disabled, onChoose }: Props): VNode {
  async function choose(input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    if (file) await onChoose(file);
    // Or choosing the same file again would not count as a change.
    input.value = "";
  }
  return (
    <label class="button file">
      <Upload size={15} aria-hidden /> {children}
      <input type="file" accept={accept} disabled={disabled} onChange={(event) => choose(event.currentTarget)} />
    </label>
  );
}
