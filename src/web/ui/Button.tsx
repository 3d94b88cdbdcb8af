import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, Ref } from "preact";
import { useState } from "preact/hooks";
import { toastProblem } from "./Toasts";

interface Props {
  /** While a promise that it returns is pending the button is busy, and a rejection is shown. */
  onClick: () => unknown;
  icon?: LucideIcon;
  /** The name of a button whose text alone would not say what it acts on. */
  label?: string;
  look?: "primary" | "quiet";
  disabled?: boolean;
  buttonRef?: Ref<HTMLButtonElement>;
  children?: ComponentChildren;
}

export function Button({ onClick, icon: Icon, label, look, disabled, buttonRef, children }: Props) {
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
      class={`button ${look ?? ""} ${children ? "" : "square"}`}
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
