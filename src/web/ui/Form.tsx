import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { asProblem, type Problem } from "../api/client";
import { splitList } from "../lib/format";
import { ProblemNotice } from "./Notice";

/**
 * The submitted values of a form, by field name. text() trims a value, and optional() also turns an empty one into
 * null.
 */
export class FormValues {
  constructor(private readonly data: FormData) {}

  all = (name: string) => this.data.getAll(name).filter((value) => typeof value === "string");
  raw = (name: string) => this.all(name)[0] ?? "";
  text = (name: string) => this.raw(name).trim();
  optional = (name: string) => this.text(name) || null;
  /**
   * Splits a field at commas. If its text is unchanged, "old" is returned, because an item may itself contain a comma.
   */
  list = (name: string, old?: string[]) => (this.text(name) === old?.join(", ") ? old : splitList(this.text(name)));
  checked = (name: string) => this.data.has(name);
}

export interface FormProps {
  /** The text of the submit button. */
  submit: string;
  /** If it rejects, the form shows the error and keeps what was typed. */
  onSubmit: (values: FormValues) => Promise<unknown>;
  /** If given, the form has a Cancel button, closes on Escape, and takes the focus when it appears. */
  onCancel?: () => void;
  /** Do not cancel on Escape, so that a stray key cannot discard a long text. */
  keepOnEscape?: boolean;
  /** Style the submit button as a destructive action. */
  danger?: boolean;
  children: ComponentChildren;
}

export function Form({ submit, onSubmit, onCancel, keepOnEscape, danger, children }: FormProps) {
  const form = useRef<HTMLFormElement>(null);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<Problem>();
  const takesFocus = onCancel !== undefined;

  useLayoutEffect(() => {
    if (takesFocus) form.current?.querySelector<HTMLElement>("input, textarea, select")?.focus();
  }, [takesFocus]);

  const send = (event: Event) => {
    event.preventDefault();
    if (busy || !form.current) return;
    const values = new FormValues(new FormData(form.current));
    setBusy(true);
    setProblem(undefined);
    void Promise.resolve(values)
      .then(onSubmit)
      .catch((error: unknown) => setProblem(asProblem(error)))
      .finally(() => setBusy(false));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && !keepOnEscape) onCancel?.();
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) form.current?.requestSubmit();
  };

  return (
    <form ref={form} class="form" onSubmit={send} onKeyDown={onKeyDown}>
      {children}
      {problem && <ProblemNotice problem={problem} />}
      <div class="row">
        <button class={danger ? "button danger" : "button primary"} aria-busy={busy}>
          {submit}
        </button>
        {onCancel && (
          <button type="button" class="button quiet" onClick={onCancel}>
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}
