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
      // Only a secure page has a clipboard, and a browser may refuse it.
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
    <Button icon={copied ? Check : Copy} label={label} look={compact ? "quiet" : undefined} onClick={copy}>
      {!compact && <span class="copy-label">{label}</span>}
    </Button>
  );
}
