import { CopyButton } from "./CopyButton";

/** A block of code with a copy button. "label" names that button. */
export function Code({ text, label = "Copy code" }: { text: string; label?: string }) {
  return (
    <div class="code-block">
      <pre class="code" tabIndex={0}>
        {text}
      </pre>
      <CopyButton compact text={text} label={label} />
    </div>
  );
}
