import type { ComponentProps } from "preact";
import type { Definition } from "../api/generated";
import type { FormValues } from "../ui/Form";
import { ItemSection, type Item } from "../ui/ItemSection";
import { updateDefinition } from "./define";

/** An item to show. "value" is the same item in the form that catalog_define takes. */
type Entry = Omit<Item, "remove"> & { value: unknown };

interface Props<D> extends Omit<ComponentProps<typeof ItemSection>, "items" | "addLabel" | "onAdd"> {
  definition: D;
  /** The key of the definition that holds the list. */
  list: keyof D;
  /** What one item is called, capitalized, for the button and the toasts. */
  noun: string;
  entriesOf: (definition: D) => Entry[];
  /** Builds the value of a new item from the form's values. */
  addition: (values: FormValues) => unknown;
}

const idOf = ({ id, name }: Entry) => id ?? name;

/** An ItemSection that edits one list of a definition, such as its assets. Every edit writes the whole list. */
export function ListSection<D extends Definition>({ definition, list, noun, entriesOf, addition, ...rest }: Props<D>) {
  const rewrite = (done: string, next: (entries: Entry[]) => { value: unknown }[]) =>
    updateDefinition(definition, `${noun} ${done}`, (now) => ({
      [list]: next(entriesOf(now)).map(({ value }) => value),
    }));
  const items = entriesOf(definition).map((entry) => ({
    ...entry,
    remove: () => rewrite("removed", (entries) => entries.filter((other) => idOf(other) !== idOf(entry))),
  }));
  return (
    <ItemSection
      {...rest}
      items={items}
      addLabel={`Add ${noun.toLowerCase()}`}
      onAdd={(values) => rewrite("added", (entries) => [...entries, { value: addition(values) }])}
    />
  );
}
