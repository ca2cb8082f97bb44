import { Undo2, X } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { toast } from "../lib/acts.ts";
import { Button } from "../ui/button.tsx";

const SHOWN_MS = 8000;

function dismiss(): void {
  toast.value = undefined;
}

export function Toasts(): VNode {
  const shown = toast.value;
  useEffect(() => {
    // A failure or a notice stays until it has been read.
    if (!shown || shown.failed || shown.detail) return;
    const timer = setTimeout(dismiss, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toasts" role="status" aria-label="Last act">
      {shown && (
        <div class={`toast ${shown.failed ? "failed" : ""}`}>
          <p>
            {shown.message}
            {shown.detail && <small>{shown.detail}</small>}
          </p>
          {shown.remedy && (
            <Button
              tone="quiet"
              onClick={() => {
                dismiss();
                return shown.remedy?.run();
              }}
            >
              {shown.remedy.label}
            </Button>
          )}
          {shown.undo && (
            <Button icon={Undo2} hint="U" tone="quiet" onClick={shown.undo}>
              Undo
            </Button>
          )}
          <Button icon={X} label="Dismiss" tone="quiet" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
