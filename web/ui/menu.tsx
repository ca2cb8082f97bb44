import { Ellipsis, type LucideIcon } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

interface MenuItem {
  text: string;
  icon: LucideIcon;
  danger?: boolean;
  run(): unknown;
}

export function Menu({ label, items }: { label: string; items: (MenuItem | false)[] }): VNode {
  const [open, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  function close(): void {
    setOpen(false);
    root.current?.querySelector("button")?.focus();
  }
  useEffect(() => {
    if (!open) return;
    const listening = new AbortController();
    const leave = ({ target }: Event): void => {
      if (!root.current?.contains(target as Node)) setOpen(false);
    };
    for (const type of ["pointerdown", "focusin"]) addEventListener(type, leave, listening);
    addEventListener("keydown", ({ key }) => key === "Escape" && close(), listening);
    return () => listening.abort();
  }, [open]);
  return (
    <div class="menu" ref={root}>
      <button
        type="button"
        class="button quiet icon-only"
        aria-label={label}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Ellipsis size={16} aria-hidden />
      </button>
      {open && (
        <div class="menu-items">
          {items
            .filter((item) => item !== false)
            .map(({ text, icon: Icon, danger, run }) => (
              <button
                key={text}
                type="button"
                class={danger ? "harmful" : ""}
                onClick={() => {
                  close();
                  run();
                }}
              >
                <Icon size={15} aria-hidden /> {text}
              </button>
            ))}
        </div>
      )}
    </div>
  );
}
