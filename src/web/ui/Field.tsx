// The fields of a Form. Each holds its text in its own state, so reloading the page's data does not discard typing.
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";

interface Props {
  name: string;
  label: string;
  /** The initial value. Later changes to it are ignored. */
  value?: string | number | null;
  hint?: string;
  required?: boolean;
  placeholder?: string;
  onChange?: (value: string) => void;
}

interface Choice {
  value: string;
  label: string;
}

/** Returns the attributes for an input element, and a function that wraps the element with its label and hint. */
function useControl({ name, label, value, hint, required, onChange }: Props) {
  const id = useId();
  const [text, setText] = useState(String(value ?? ""));
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }) => {
    setText(currentTarget.value);
    onChange?.(currentTarget.value);
  };
  const withLabel = (control: ComponentChildren) => (
    <div class="field">
      <label for={id}>{label}</label>
      {control}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
  return { withLabel, control: { id, name, required, value: text, onInput, "aria-describedby": hint && `${id}-hint` } };
}

export function Field({ secret, suggestions, ...props }: Props & { secret?: boolean; suggestions?: Choice[] }) {
  const { withLabel, control } = useControl(props);
  const list = suggestions && `${control.id}-list`;
  return withLabel(
    secret ? (
      <input {...control} type="password" placeholder={props.placeholder} autocomplete="new-password" />
    ) : (
      <>
        <input {...control} type="text" placeholder={props.placeholder} list={list} autocomplete="off" />
        {suggestions && (
          <datalist id={list}>
            {suggestions.map(({ value, label }) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </datalist>
        )}
      </>
    ),
  );
}

export function TextArea({ rows = 4, code, ...props }: Props & { rows?: number; code?: boolean }) {
  const { withLabel, control } = useControl(props);
  return withLabel(
    <textarea {...control} rows={rows} class={code ? "mono" : ""} spellcheck={!code} placeholder={props.placeholder} />,
  );
}

export function Select({ choices, ...props }: Props & { choices: Choice[] }) {
  const { withLabel, control } = useControl({ ...props, value: props.value ?? choices[0]?.value });
  return withLabel(
    <select {...control}>
      {choices.map(({ value, label }) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>,
  );
}

export function Checkbox({
  name,
  label,
  value = "on",
  checked,
}: {
  name: string;
  label: string;
  value?: string;
  checked?: boolean;
}) {
  return (
    <label class="check">
      <input type="checkbox" name={name} value={value} defaultChecked={checked} />
      {label}
    </label>
  );
}
