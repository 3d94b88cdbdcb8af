// The sections that show and edit an entity's owners, domain, classification, tags and glossary terms.
import { humanize } from "../lib/format";
import { refHref, tagRef } from "../lib/ref";
import { href } from "../lib/router";
import { StatusBadge } from "../ui/Badge";
import { Field, Select } from "../ui/Field";
import { RefLink } from "../ui/RefLink";
import { AspectSection } from "./AspectSection";
import type { Subject } from "./curate";
import { DefinitionField } from "./DefinitionField";

interface Props {
  subject: Subject;
}

const choices = (...values: string[]) => values.map((value) => ({ value, label: humanize(value) }));

export function Owners({ subject }: Props) {
  const items = (subject.aspects.owners?.value ?? []).map(({ id, type }) => ({
    name: `${id} as ${humanize(type).toLowerCase()}`,
    content: (
      <>
        <a class="plain" href={href("/", { owner: id })}>
          {id}
        </a>{" "}
        <small>{humanize(type.replace(/_OWNER$/, ""))}</small>
      </>
    ),
    removal: { change_type: "remove_owner", detail: id, owner_type: type },
  }));
  return (
    <AspectSection
      title="Owners"
      items={items}
      subject={subject}
      emptyText="No owner"
      noun="Owner"
      addition={(values) => ({
        change_type: "add_owner",
        detail: values.text("id"),
        owner_type: values.text("type"),
      })}
    >
      <Field required name="id" label="Person or team" />
      <Select name="type" label="As" choices={choices("TECHNICAL_OWNER", "BUSINESS_OWNER", "DATA_STEWARD")} />
    </AspectSection>
  );
}

export function Domain({ subject }: Props) {
  const items = [subject.aspects.domain?.value ?? []].flat().map(({ ref, name }) => ({
    name,
    content: <RefLink to={ref} name={name} />,
    removal: { change_type: "remove_domain" },
  }));
  return (
    <AspectSection
      title="Domain"
      items={items}
      subject={subject}
      noun="Domain"
      replaces
      addition={(values) => ({ change_type: "set_domain", detail: values.text("name") })}
    >
      <DefinitionField entity="domain" label="Domain name" />
    </AspectSection>
  );
}

export function Classification({ subject }: Props) {
  const level = subject.aspects.classification?.value;
  const removal = { change_type: "remove_classification" };
  return (
    <AspectSection
      title="Classification"
      items={level ? [{ name: "classification", content: <StatusBadge value={level} />, removal }] : []}
      subject={subject}
      noun="Classification"
      replaces
      addition={(values) => ({ change_type: "set_classification", detail: values.text("level") })}
    >
      <Select
        name="level"
        label="Level"
        value={level ?? "INTERNAL"}
        choices={choices("PUBLIC", "INTERNAL", "CONFIDENTIAL", "RESTRICTED")}
      />
    </AspectSection>
  );
}

export function Tags({ subject }: Props) {
  const items = (subject.aspects.tags?.value ?? []).map((name) => ({
    name,
    content: <a href={refHref(tagRef(name))}>{name}</a>,
    removal: { change_type: "remove_tag", detail: name },
  }));
  return (
    <AspectSection
      title="Tags"
      layout="chips"
      items={items}
      subject={subject}
      noun="Tag"
      addition={(values) => ({ change_type: "add_tag", detail: values.text("name") })}
    >
      <DefinitionField entity="tag" label="Tag name" />
    </AspectSection>
  );
}

export function Terms({ subject }: Props) {
  const items = (subject.aspects.glossary_terms?.value ?? []).map(({ ref, name }) => ({
    name,
    content: <RefLink to={ref} name={name} />,
    removal: { change_type: "remove_glossary_term", detail: ref },
  }));
  return (
    <AspectSection
      title="Glossary terms"
      items={items}
      subject={subject}
      noun="Term"
      addition={(values) => ({ change_type: "add_glossary_term", detail: values.text("name") })}
    >
      <DefinitionField entity="glossary_term" label="Term name" />
    </AspectSection>
  );
}
