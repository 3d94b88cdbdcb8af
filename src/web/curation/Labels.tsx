// The aspects that label a subject: owners, domain, classification, tags and terms.
import { words } from "../lib/format";
import { refHref, tagRef } from "../lib/ref";
import { href } from "../lib/router";
import { Status } from "../ui/Badge";
import { Field, Select } from "../ui/Field";
import { ItemSection } from "../ui/ItemSection";
import { RefLink } from "../ui/RefLink";
import { curate, type Subject } from "./curate";
import { DefinitionField } from "./DefinitionField";

interface Props {
  subject: Subject;
}

const choices = (...values: string[]) => values.map((value) => ({ value, label: words(value) }));

export function Owners({ subject }: Props) {
  const items = (subject.aspects.owners?.value ?? []).map(({ id, type }) => ({
    name: `${id} as ${words(type).toLowerCase()}`,
    content: (
      <>
        <a class="plain" href={href("/", { owner: id })}>
          {id}
        </a>{" "}
        <small>{words(type.replace(/_OWNER$/, ""))}</small>
      </>
    ),
    remove: () => curate(subject, "Owner removed", { change_type: "remove_owner", detail: id, owner_type: type }),
  }));
  return (
    <ItemSection
      title="Owners"
      items={items}
      editable={subject.editable}
      none="No owner"
      adds="Add owner"
      onAdd={(values) =>
        curate(subject, "Owner added", {
          change_type: "add_owner",
          detail: values.text("id"),
          owner_type: values.text("type"),
        })
      }
    >
      <Field required name="id" label="Person or team" />
      <Select name="type" label="As" choices={choices("TECHNICAL_OWNER", "BUSINESS_OWNER", "DATA_STEWARD")} />
    </ItemSection>
  );
}

export function Domain({ subject }: Props) {
  const items = [subject.aspects.domain?.value ?? []].flat().map(({ ref, name }) => ({
    name,
    content: <RefLink to={ref} name={name} />,
    remove: () => curate(subject, "Domain removed", { change_type: "remove_domain" }),
  }));
  return (
    <ItemSection
      title="Domain"
      items={items}
      editable={subject.editable}
      adds="Set domain"
      onAdd={(values) => curate(subject, "Domain set", { change_type: "set_domain", detail: values.text("name") })}
    >
      <DefinitionField entity="domain" label="Domain name" />
    </ItemSection>
  );
}

export function Classification({ subject }: Props) {
  const level = subject.aspects.classification?.value;
  const remove = () => curate(subject, "Classification removed", { change_type: "remove_classification" });
  return (
    <ItemSection
      title="Classification"
      items={level ? [{ name: "classification", content: <Status value={level} />, remove }] : []}
      editable={subject.editable}
      adds="Set classification"
      onAdd={(values) =>
        curate(subject, "Classification set", { change_type: "set_classification", detail: values.text("level") })
      }
    >
      <Select
        name="level"
        label="Level"
        value={level ?? "INTERNAL"}
        choices={choices("PUBLIC", "INTERNAL", "CONFIDENTIAL", "RESTRICTED")}
      />
    </ItemSection>
  );
}

export function Tags({ subject }: Props) {
  const items = (subject.aspects.tags?.value ?? []).map((name) => ({
    name,
    content: <a href={refHref(tagRef(name))}>{name}</a>,
    remove: () => curate(subject, "Tag removed", { change_type: "remove_tag", detail: name }),
  }));
  return (
    <ItemSection
      title="Tags"
      layout="chips"
      items={items}
      editable={subject.editable}
      adds="Add tag"
      onAdd={(values) => curate(subject, "Tag added", { change_type: "add_tag", detail: values.text("name") })}
    >
      <DefinitionField entity="tag" label="Tag name" />
    </ItemSection>
  );
}

export function Terms({ subject }: Props) {
  const items = (subject.aspects.glossary_terms?.value ?? []).map(({ ref, name }) => ({
    name,
    content: <RefLink to={ref} name={name} />,
    remove: () => curate(subject, "Term removed", { change_type: "remove_glossary_term", detail: ref }),
  }));
  return (
    <ItemSection
      title="Glossary terms"
      items={items}
      editable={subject.editable}
      adds="Add term"
      onAdd={(values) =>
        curate(subject, "Term added", { change_type: "add_glossary_term", detail: values.text("name") })
      }
    >
      <DefinitionField entity="glossary_term" label="Term name" />
    </ItemSection>
  );
}
