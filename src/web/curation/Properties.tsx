// The aspects that map a key to a value: links, and custom and structured properties.
import { plain } from "../lib/format";
import { Field, TextArea } from "../ui/Field";
import { ItemSection } from "../ui/ItemSection";
import { OutsideLink } from "../ui/OutsideLink";
import { curate, type Subject } from "./curate";

interface Props {
  subject: Subject;
}

const pair = (key: string, value: string) => (
  <>
    <span class="muted">{key}</span> {value}
  </>
);

export function Links({ subject }: Props) {
  const items = (subject.aspects.documentation?.value ?? []).map(({ url, description }) => ({
    name: url,
    content: <OutsideLink url={url}>{description || url}</OutsideLink>,
    remove: () => curate(subject, "Link removed", { change_type: "remove_documentation", target: url }),
  }));
  return (
    <ItemSection
      title="Links"
      items={items}
      editable={subject.editable}
      adds="Add link"
      onAdd={(values) =>
        curate(subject, "Link added", {
          change_type: "add_documentation",
          target: values.text("url"),
          detail: values.optional("text"),
        })
      }
    >
      <Field required name="url" label="Address" placeholder="https://" />
      <Field name="text" label="What it is" />
    </ItemSection>
  );
}

export function CustomProperties({ subject }: Props) {
  const items = Object.entries(subject.aspects.custom_properties?.value ?? {}).map(([key, value]) => ({
    name: key,
    content: pair(key, value),
    remove: () => curate(subject, "Property removed", { change_type: "remove_custom_property", target: key }),
  }));
  return (
    <ItemSection
      title="Properties"
      items={items}
      editable={subject.editable}
      adds="Set property"
      onAdd={(values) =>
        curate(subject, "Property set", {
          change_type: "set_custom_property",
          target: values.text("key"),
          detail: values.text("value"),
        })
      }
    >
      <Field required name="key" label="Key" />
      <Field required name="value" label="Value" />
    </ItemSection>
  );
}

export function StructuredProperties({ subject }: Props) {
  const items = Object.entries(subject.aspects.structured_properties?.value ?? {}).map(([key, values]) => ({
    name: key,
    content: pair(key, values.map(plain).join(", ")),
    remove: () => curate(subject, "Property removed", { change_type: "remove_structured_property", target: key }),
  }));
  return (
    <ItemSection
      title="Structured properties"
      items={items}
      editable={subject.editable}
      adds="Set structured property"
      onAdd={(values) =>
        curate(subject, "Property set", {
          change_type: "set_structured_property",
          target: values.text("key"),
          detail: values.text("values").split(/\s*\n\s*/),
        })
      }
    >
      <Field required name="key" label="Key" />
      <TextArea required name="values" label="Values" rows={2} hint="One on each line." />
    </ItemSection>
  );
}
