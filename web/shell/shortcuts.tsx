import type { VNode } from "preact";
import { Dialog } from "../ui/dialog.tsx";

const KEYS = {
  Everywhere: {
    "1 – 9 0 B C": "Go to a page",
    "/": "Search",
    U: "Undo your last act",
    "⇧ E": "Erase words, or the selected text, everywhere",
    "?": "Show these keys",
  },
  Inbox: {
    "↑ ↓": "Previous and next fact",
    K: "Keep the fact, or the selection",
    A: "Keep its group, except flagged facts",
    R: "Reject the fact, or the selection",
    "⇧ R": "Reject with a reason",
    E: "Edit, then keep",
    P: "Pin",
    M: "Keep as a rule, or a rule as an ordinary fact",
    X: "Select",
    "⇧ X": "Select all that are shown",
    O: "Open its entity",
    V: "View its words in the source",
    Esc: "Clear the selection",
  },
  Query: { "Ctrl Enter": "Run the query", E: "Edit the query", L: "Switch between table and graph" },
  Sources: { N: "Add a text" },
  Learning: {
    "← → ↑ ↓": "Move on the map",
    L: "Switch between map and list",
    G: "Set the open topic as the goal",
    Esc: "Close the topic",
  },
  Skills: { P: "Pin or unpin the open script", N: "Set a secret in the open environment" },
};

export function Shortcuts({ onClose }: { onClose(): void }): VNode {
  return (
    <Dialog title="Keys" onClose={onClose}>
      {Object.entries(KEYS).map(([place, keys]) => (
        <section key={place} class="shortcuts">
          <h3 class="eyebrow">{place}</h3>
          <dl>
            {Object.entries(keys).map(([combination, does]) => (
              <div key={combination}>
                <dt>{does}</dt>
                <dd>{combination.split(" ").map((key) => (key === "–" ? key : <kbd key={key}>{key}</kbd>))}</dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </Dialog>
  );
}
