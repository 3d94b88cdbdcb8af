// Short messages at the bottom of the screen. One is shown at a time, by <Toasts> in the layout.

import { X } from "lucide-preact";
import { asProblem } from "../api/client";
import { Store, useStore } from "../lib/store";

interface Toast {
  text: string;
  failed?: boolean;
  undo?: () => Promise<unknown>;
}

const SHOWN_MS = 10_000;
const current = new Store<Toast | null>(null);

export const dismissToast = () => current.set(null);

/** Shows a message for a few seconds, with an Undo button if "undo" is given. */
export function toast(text: string, undo?: Toast["undo"]) {
  const shown = { text, undo };
  current.set(shown);
  setTimeout(() => {
    if (current.value === shown) dismissToast();
  }, SHOWN_MS);
}

/** Shows an error, which does not disappear by itself. */
export function toastProblem(error: unknown) {
  const { message, hint } = asProblem(error);
  current.set({ text: hint ? `${message}. ${hint}` : message, failed: true });
}

export function Toasts() {
  const shown = useStore(current);
  const undo = () => {
    dismissToast();
    shown?.undo?.().catch(toastProblem);
  };
  return (
    <div class="toasts" role="status" aria-label="Notifications">
      {shown && (
        <div class={shown.failed ? "toast failed" : "toast"}>
          <p class="sentence">{shown.text}</p>
          {shown.undo && (
            <button type="button" onClick={undo}>
              Undo
            </button>
          )}
          <button type="button" aria-label="Dismiss" onClick={dismissToast}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
