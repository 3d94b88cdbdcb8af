// The sections that show and edit an entity's links, custom properties and structured properties.
import { toText } from "../lib/format";
import { Field, TextArea } from "../ui/Field";
import { ExternalLink } from "../ui/ExternalLink";
import { AspectSection } from "./AspectSection";
import type { Subject } from "./curate";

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
    content: <ExternalLink url={url}>{description || url}</ExternalLink>,
    removal: { change_type: "remove_documentation", target: url },
  }));
  return (
    <AspectSection
      title="Links"
      items={items}
      subject={subject}
      noun="Link"
      addition={(values) => ({
        change_type: "add_documentation",
        target: values.text("url"),
        detail: values.optional("text"),
      })}
    >
      <Field required name="url" label="Address" placeholder="https://" />
      <Field name="text" label="What it is" />
    </AspectSection>
  );
}

export function CustomProperties({ subject }: Props) {
  const items = Object.entries(subject.aspects.custom_properties?.value ?? {}).map(([key, value]) => ({
    name: key,
    content: pair(key, value),
    removal: { change_type: "remove_custom_property", target: key },
  }));
  return (
    <AspectSection
      title="Properties"
      items={items}
      subject={subject}
      noun="Property"
      replaces
      addition={(values) => ({
        change_type: "set_custom_property",
        target: values.text("key"),
        detail: values.text("value"),
      })}
    >
      <Field required name="key" label="Key" />
      <Field required name="value" label="Value" />
    </AspectSection>
  );
}

export function StructuredProperties({ subject }: Props) {
  const items = Object.entries(subject.aspects.structured_properties?.value ?? {}).map(([key, values]) => ({
    name: key,
    content: pair(key, values.map(toText).join(", ")),
    removal: { change_type: "remove_structured_property", target: key },
  }));
  return (
    <AspectSection
      title="Structured properties"
      items={items}
      subject={subject}
      noun="Structured property"
      replaces
      addition={(values) => ({
        change_type: "set_structured_property",
        target: values.text("key"),
        detail: values.text("values").split(/\s*\n\s*/),
      })}
    >
      <Field required name="key" label="Key" />
      <TextArea required name="values" label="Values" rows={2} hint="One on each line." />
    </AspectSection>
  );
}
