import type { ComponentProps } from "preact";
import type { Definition } from "../api/generated";
import type { Values } from "../ui/Form";
import { ItemSection, type Item } from "../ui/ItemSection";
import { redefine } from "./define";

/** The value is the item as catalog_define takes it. */
type Entry = Omit<Item, "remove"> & { value: unknown };

interface Props<D> extends Omit<ComponentProps<typeof ItemSection>, "items" | "adds" | "onAdd"> {
  definition: D;
  list: keyof D;
  /** What one item is called, with a capital. */
  noun: string;
  entriesOf: (definition: D) => Entry[];
  addition: (values: Values) => unknown;
}

const idOf = ({ id, name }: Entry) => id ?? name;

/** A list of a definition. To add or remove one item, all of it is written. */
export function ListSection<D extends Definition>({ definition, list, noun, entriesOf, addition, ...rest }: Props<D>) {
  const rewrite = (done: string, next: (entries: Entry[]) => { value: unknown }[]) =>
    redefine(definition, `${noun} ${done}`, (now) => ({ [list]: next(entriesOf(now)).map(({ value }) => value) }));
  const items = entriesOf(definition).map((entry) => ({
    ...entry,
    remove: () => rewrite("removed", (entries) => entries.filter((other) => idOf(other) !== idOf(entry))),
  }));
  return (
    <ItemSection
      {...rest}
      items={items}
      adds={`Add ${noun.toLowerCase()}`}
      onAdd={(values) => rewrite("added", (entries) => [...entries, { value: addition(values) }])}
    />
  );
}
