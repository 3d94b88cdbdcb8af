import type { ComponentProps } from "preact";
import type { SuggestedChange } from "../api/generated";
import type { FormValues } from "../ui/Form";
import { ItemSection, type Item } from "../ui/ItemSection";
import { curate, type Subject } from "./curate";

interface Props extends Pick<ComponentProps<typeof ItemSection>, "title" | "layout" | "emptyText" | "children"> {
  subject: Subject;
  /** What one item is called, capitalized, for the button and the toasts. */
  noun: string;
  /** Say "Set" instead of "Add", for an aspect where a new item replaces the old one or the one with the same key. */
  replaces?: boolean;
  /** Each item has the change that removes it. */
  items: (Omit<Item, "remove"> & { removal: SuggestedChange })[];
  /** Builds the change that adds an item from the form's values. */
  addition: (values: FormValues) => SuggestedChange;
}

/** An ItemSection that edits one aspect. Adding or removing an item applies one change, which can be undone. */
export function AspectSection({ subject, noun, replaces, items, addition, ...rest }: Props) {
  return (
    <ItemSection
      {...rest}
      editable={subject.editable}
      items={items.map((item) => ({ ...item, remove: () => curate(subject, `${noun} removed`, item.removal) }))}
      addLabel={`${replaces ? "Set" : "Add"} ${noun.toLowerCase()}`}
      onAdd={(values) => curate(subject, `${noun} ${replaces ? "set" : "added"}`, addition(values))}
    />
  );
}
