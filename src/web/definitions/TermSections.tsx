import type { Definition } from "../api/types";
import { DefinitionField } from "../curation/DefinitionField";
import { Code } from "../ui/Code";
import { Field } from "../ui/Field";
import { ItemSection } from "../ui/ItemSection";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { redefine } from "./define";
import { RefField } from "./RefField";

interface Props {
  term: Definition;
  editable: boolean;
}

function Mappings({ term, editable }: Props) {
  const { mappings = [] } = term;
  const items = mappings.map((mapping) => ({
    name: mapping.ref,
    content: (
      <>
        <RefLink to={mapping.ref} /> <small>{mapping.relationship}</small>
      </>
    ),
    remove: () =>
      redefine(term, "Mapping removed", (now) => ({
        mappings: now.mappings?.filter(({ ref }) => ref !== mapping.ref),
      })),
  }));
  return (
    <ItemSection
      title="Found in"
      items={items}
      editable={editable}
      adds="Add mapping"
      onAdd={({ text, optional }) =>
        redefine(term, "Mapping added", (now) => ({
          mappings: [
            ...(now.mappings ?? []),
            { ref: text("ref"), column: optional("column") ?? undefined, relationship: optional("relationship") },
          ],
        }))
      }
    >
      <RefField label="Dataset" />
      <div class="fields">
        <Field name="column" label="Column" />
        <Field name="relationship" label="Relationship" placeholder="source" />
      </div>
    </ItemSection>
  );
}

const relatedTo = ({ related_terms = [] }: Definition) => related_terms.map(({ ref, name }) => ref ?? name);

function RelatedTerms({ term, editable }: Props) {
  const { related_terms = [] } = term;
  const items = related_terms.map(({ ref, name }) => ({
    name,
    content: ref ? (
      <RefLink to={ref} name={name} />
    ) : (
      <>
        {name} <small>not defined yet</small>
      </>
    ),
    remove: () =>
      redefine(term, "Related term removed", (now) => ({
        related_terms: relatedTo(now).filter((other) => other !== (ref ?? name)),
      })),
  }));
  return (
    <ItemSection
      title="Related terms"
      items={items}
      editable={editable}
      adds="Add related term"
      onAdd={({ text }) =>
        redefine(term, "Related term added", (now) => ({ related_terms: [...relatedTo(now), text("name")] }))
      }
    >
      <DefinitionField entity="glossary_term" label="Term name" />
    </ItemSection>
  );
}

export function TermSections({ term, editable }: Props) {
  return (
    <>
      {term.formula && (
        <Section title="Formula">
          <Code text={term.formula} label="Copy formula" />
        </Section>
      )}
      <Mappings term={term} editable={editable} />
      <RelatedTerms term={term} editable={editable} />
    </>
  );
}
