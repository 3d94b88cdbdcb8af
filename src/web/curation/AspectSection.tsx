import type { ComponentProps } from "preact";
import type { SuggestedChange } from "../api/generated";
import type { Values } from "../ui/Form";
import { ItemSection, type Item } from "../ui/ItemSection";
import { curate, type Subject } from "./curate";

interface Props extends Pick<ComponentProps<typeof ItemSection>, "title" | "layout" | "none" | "children"> {
  subject: Subject;
  /** What one item is called, with a capital. */
  noun: string;
  /** A new item replaces the one before it, or the one with its key. */
  sets?: boolean;
  items: (Omit<Item, "remove"> & { removal: SuggestedChange })[];
  addition: (values: Values) => SuggestedChange;
}

/** An aspect whose items are added and removed by one change each. */
export function AspectSection({ subject, noun, sets, items, addition, ...rest }: Props) {
  return (
    <ItemSection
      {...rest}
      editable={subject.editable}
      items={items.map((item) => ({ ...item, remove: () => curate(subject, `${noun} removed`, item.removal) }))}
      adds={`${sets ? "Set" : "Add"} ${noun.toLowerCase()}`}
      onAdd={(values) => curate(subject, `${noun} ${sets ? "set" : "added"}`, addition(values))}
    />
  );
}
