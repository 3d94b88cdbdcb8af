import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, Ref } from "preact";
import { useState } from "preact/hooks";
import { toastProblem } from "./Toasts";

interface Props {
  /** If it returns a promise, the button is busy until that settles, and a rejection is shown as a toast. */
  onClick: () => unknown;
  icon?: LucideIcon;
  /** The accessible name, for a button with only an icon or whose text does not say what it acts on. */
  label?: string;
  variant?: "primary" | "quiet";
  disabled?: boolean;
  buttonRef?: Ref<HTMLButtonElement>;
  children?: ComponentChildren;
}

export function Button({ onClick, icon: Icon, label, variant, disabled, buttonRef, children }: Props) {
  const [busy, setBusy] = useState(false);
  const click = () => {
    if (busy) return;
    const result = onClick();
    if (!(result instanceof Promise)) return;
    setBusy(true);
    void result.catch(toastProblem).finally(() => setBusy(false));
  };
  return (
    <button
      type="button"
      ref={buttonRef}
      class={`button ${variant ?? ""} ${children ? "" : "square"}`}
      aria-label={label}
      title={children ? undefined : label}
      aria-busy={busy}
      disabled={disabled}
      onClick={click}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}
