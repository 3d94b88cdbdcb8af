// The Queries tab: the example SQL queries that curators have saved for a dataset.

import { Code } from "../ui/Code";
import { Field, TextArea } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { AspectSection } from "./AspectSection";
import type { Subject } from "./curate";

export function Queries({ subject }: { subject: Subject }) {
  const items = (subject.aspects.curated_queries?.value ?? []).map(({ id, name, sql, description }) => ({
    id,
    name,
    content: (
      <div class="stack tight">
        <h3>{name}</h3>
        {description && <p class="muted">{description}</p>}
        <Code text={sql} label={`Copy ${name}`} />
      </div>
    ),
    removal: { change_type: "remove_curated_query", target: id },
  }));
  const add = (values: FormValues) => ({
    change_type: "add_curated_query",
    detail: values.text("name"),
    query_sql: values.text("sql"),
    query_description: values.optional("description"),
  });
  return (
    <AspectSection
      title="Curated queries"
      layout="cards"
      items={items}
      subject={subject}
      emptyText="Nobody has shared a query for this dataset yet."
      noun="Query"
      addition={add}
    >
      <Field required name="name" label="Name" />
      <Field name="description" label="What it answers" />
      <TextArea required code name="sql" label="SQL" rows={6} />
    </AspectSection>
  );
}
