import { Plus, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEditor } from "../lib/hooks";
import { Button } from "./Button";
import { Form, type Values } from "./Form";
import { Section } from "./Section";

export interface Item {
  /** Needed where two items can have one name. */
  id?: string;
  name: string;
  content: ComponentChildren;
  remove?: () => Promise<unknown>;
}

interface Props {
  title: string;
  items: Item[];
  editable: boolean;
  layout?: "chips" | "lines" | "cards";
  /** What shows in place of no items. Without it, a reader does not see an empty section at all. */
  none?: string;
  /** The name of the button that opens the fields. */
  adds: string;
  onAdd: (values: Values) => Promise<unknown>;
  children: ComponentChildren;
}

/** A list whose items are added and removed in place. The children are the fields of a new item. */
export function ItemSection({ title, items, editable, layout = "lines", none, adds, onAdd, children }: Props) {
  const editor = useEditor();
  if (!editable && items.length === 0 && !none) return null;
  return (
    <Section
      title={title}
      action={
        editable &&
        !editor.isOpen && (
          <Button look="quiet" icon={Plus} label={adds} buttonRef={editor.opener} onClick={editor.open} />
        )
      }
    >
      {items.length > 0 && (
        <ul class={layout}>
          {items.map(({ id, name, content, remove }) => (
            <li key={id ?? name}>
              <div class="grow">{content}</div>
              {editable && remove && <Button look="quiet" icon={X} label={`Remove ${name}`} onClick={remove} />}
            </li>
          ))}
        </ul>
      )}
      {items.length === 0 && none && !editor.isOpen && <p class="muted">{none}</p>}
      {editor.isOpen && (
        <Form submit="Save" onCancel={editor.close} onSubmit={(values) => onAdd(values).then(editor.close)}>
          {children}
        </Form>
      )}
    </Section>
  );
}
