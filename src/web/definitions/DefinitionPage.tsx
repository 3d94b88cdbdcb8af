import { Pencil } from "lucide-preact";
import type { Definition } from "../api/generated";
import type { Subject } from "../curation/curate";
import { Description } from "../curation/Description";
import { History } from "../curation/History";
import { Owners } from "../curation/Labels";
import { CustomProperties, Links } from "../curation/Properties";
import { WatchButton } from "../inbox/WatchButton";
import { humanize } from "../lib/format";
import { refHref } from "../lib/ref";
import { ProductHealth } from "../profile/ProductHealth";
import { Badge, StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { withoutEmptyValues } from "../ui/KeyValueList";
import { ExternalLink } from "../ui/ExternalLink";
import { PageHeader } from "../ui/PageHeader";
import { RefLink, useRefName } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { Tabs } from "../ui/Tabs";
import { Approval } from "./Approval";
import { Assets } from "./Assets";
import { openDefinitionForm } from "./DefinitionForm";
import { DeleteButton } from "./DeleteButton";
import { kinds } from "./kinds";
import { Members } from "./Members";
import { TermSections } from "./TermSections";

function ParentCrumb({ parent }: { parent: string }) {
  return <a href={refHref(parent)}>{useRefName(parent)}</a>;
}

function Overview({ definition, subject }: { definition: Definition; subject: Subject }) {
  const { entity, ref } = definition;
  const term = entity === "glossary_term" ? definition : undefined;
  const product = entity === "data_product" ? definition : undefined;
  const domain = (term ?? product)?.domain;
  const documentation = product?.documentation;
  const { editable } = subject;
  const facts = withoutEmptyValues([
    ["Domain", domain && <RefLink to={domain.ref} name={domain.name} />],
    ["Synonyms", term?.synonyms.join(", ")],
    ["Consumers", product?.consumers.join(", ")],
    ["Documentation", documentation && <ExternalLink url={documentation}>{documentation}</ExternalLink>],
  ]);
  return (
    <div class="split">
      <div class="stack">
        {entity === "glossary_term" && <Approval term={definition} editable={editable} />}
        <Description subject={subject} />
        {entity === "glossary_term" && <TermSections term={definition} editable={editable} />}
        {entity === "data_product" ? (
          <>
            <ProductHealth product={definition} editable={editable} />
            <Assets product={definition} editable={editable} />
            <Members of={ref} title="Named in" except={definition.assets} />
          </>
        ) : (
          <Members
            of={ref}
            title={kinds[entity].parent && entity !== "glossary_term" ? "Contents" : "Used by"}
            emptyText="Nothing yet."
          />
        )}
      </div>
      <div class="aspects">
        <Owners subject={subject} />
        {facts.map(([title, value]) => (
          <Section key={title} title={title}>
            <p>{value}</p>
          </Section>
        ))}
        <Links subject={subject} />
        <CustomProperties subject={subject} />
      </div>
    </div>
  );
}

export function DefinitionPage({ definition, editable }: { definition: Definition; editable: boolean }) {
  const { entity, ref, name, aspects, parent } = definition;
  const status = "status" in definition && definition.status;
  const version = entity === "data_product" && definition.version;
  const { noun, list, path } = kinds[entity];
  const subject = { ref, aspects, editable };
  const actions = (
    <>
      {editable && (
        <Button icon={Pencil} onClick={() => openDefinitionForm(entity, definition)}>
          Edit
        </Button>
      )}
      {entity === "data_product" && <WatchButton target={ref} name={name} />}
      <CopyButton text={ref} label="Copy reference" />
      {editable && <DeleteButton canBeInUse target={ref} name={name} list={path} />}
    </>
  );
  return (
    <>
      <PageHeader
        title={(entity === "tag" ? definition.display_name : null) ?? name}
        actions={actions}
        breadcrumbs={
          <>
            <a href={path}>{list}</a>
            {parent && <ParentCrumb parent={parent} />}
          </>
        }
        badges={
          <>
            <Badge>{humanize(noun)}</Badge>
            {status && <StatusBadge value={status} />}
          </>
        }
      >
        {version && `Version ${version}`}
      </PageHeader>
      <Tabs
        tabs={[
          { id: "overview", label: "Overview", content: <Overview definition={definition} subject={subject} /> },
          { id: "history", label: "Edits", content: <History subject={subject} /> },
        ]}
      />
    </>
  );
}
