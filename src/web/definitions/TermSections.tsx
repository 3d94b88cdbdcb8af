// The sections that only a glossary term has: its formula, the data that it maps to, and related terms.

import type { GlossaryTerm } from "../api/generated";
import { DefinitionField } from "../curation/DefinitionField";
import { Code } from "../ui/Code";
import { Field } from "../ui/Field";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { ListSection } from "./ListSection";
import { RefField } from "./RefField";

const mappingsOf = ({ mappings }: GlossaryTerm) =>
  mappings.map((mapping) => ({
    name: mapping.ref,
    value: mapping,
    content: (
      <>
        <RefLink to={mapping.ref} /> <small>{mapping.relationship}</small>
      </>
    ),
  }));

const relatedTermsOf = ({ related_terms }: GlossaryTerm) =>
  related_terms.map(({ ref, name }) => ({
    id: ref ?? name,
    name,
    value: ref ?? name,
    content: ref ? (
      <RefLink to={ref} name={name} />
    ) : (
      <>
        {name} <small>not defined yet</small>
      </>
    ),
  }));

export function TermSections({ term, editable }: { term: GlossaryTerm; editable: boolean }) {
  return (
    <>
      {term.formula && (
        <Section title="Formula">
          <Code text={term.formula} label="Copy formula" />
        </Section>
      )}
      <ListSection
        title="Found in"
        definition={term}
        list="mappings"
        entriesOf={mappingsOf}
        editable={editable}
        noun="Mapping"
        addition={({ text, optional }) => ({
          ref: text("ref"),
          column: optional("column") ?? undefined,
          relationship: optional("relationship"),
        })}
      >
        <RefField label="Dataset" />
        <div class="fields">
          <Field name="column" label="Column" />
          <Field name="relationship" label="Relationship" placeholder="source" />
        </div>
      </ListSection>
      <ListSection
        title="Related terms"
        definition={term}
        list="related_terms"
        entriesOf={relatedTermsOf}
        editable={editable}
        noun="Related term"
        addition={({ text }) => text("name")}
      >
        <DefinitionField entity="glossary_term" label="Term name" />
      </ListSection>
    </>
  );
}
