import { Plus, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEditor } from "../lib/hooks";
import { Button } from "./Button";
import { Form, type FormValues } from "./Form";
import { Section } from "./Section";

export interface Item {
  /** A unique key, needed only if two items can have the same name. */
  id?: string;
  /** Names the item in the label of its remove button. */
  name: string;
  content: ComponentChildren;
  remove?: () => Promise<unknown>;
}

interface Props {
  title: string;
  items: Item[];
  editable: boolean;
  layout?: "chips" | "lines" | "cards";
  /** Shown if there are no items. Without it, an empty section is hidden unless it is editable. */
  emptyText?: string;
  /** The label of the button that opens the form for a new item. */
  addLabel: string;
  onAdd: (values: FormValues) => Promise<unknown>;
  children: ComponentChildren;
}

/** A section with a list whose items are added and removed in place. The children are the form fields of a new item. */
export function ItemSection({ title, items, editable, layout = "lines", emptyText, addLabel, onAdd, children }: Props) {
  const editor = useEditor();
  if (!editable && items.length === 0 && !emptyText) return null;
  return (
    <Section
      title={title}
      action={
        editable &&
        !editor.isOpen && (
          <Button variant="quiet" icon={Plus} label={addLabel} buttonRef={editor.opener} onClick={editor.open} />
        )
      }
    >
      {items.length > 0 && (
        <ul class={layout}>
          {items.map(({ id, name, content, remove }) => (
            <li key={id ?? name}>
              <div class="grow">{content}</div>
              {editable && remove && <Button variant="quiet" icon={X} label={`Remove ${name}`} onClick={remove} />}
            </li>
          ))}
        </ul>
      )}
      {items.length === 0 && emptyText && !editor.isOpen && <p class="muted">{emptyText}</p>}
      {editor.isOpen && (
        <Form submit="Save" onCancel={editor.close} onSubmit={(values) => onAdd(values).then(editor.close)}>
          {children}
        </Form>
      )}
    </Section>
  );
}
