import { CopyButton } from "./CopyButton";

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
