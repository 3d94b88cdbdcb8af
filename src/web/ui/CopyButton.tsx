import { Check, Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button } from "./Button";
import { openDialog, closeDialog } from "./Dialog";

export function CopyButton({ text, label, compact }: { text: string; label: string; compact?: boolean }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // The clipboard needs a secure context and the browser's permission. Without it, let the user copy by hand.
      openDialog(
        "Select and copy",
        <div class="form">
          <pre class="code selectable">{text}</pre>
          <div>
            <Button onClick={closeDialog}>Done</Button>
          </div>
        </div>,
      );
      return;
    }
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <Button icon={copied ? Check : Copy} label={label} variant={compact ? "quiet" : undefined} onClick={copy}>
      {!compact && <span class="copy-label">{label}</span>}
    </Button>
  );
}
