// Shows one knowledge page with its citations and history, or its editor.

import { Lock, Pencil } from "lucide-preact";
import type { Page } from "../api/generated";
import { History } from "../curation/History";
import { DeleteButton } from "../definitions/DeleteButton";
import { plural } from "../lib/format";
import { useEditorInUrl } from "../lib/hooks";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Markdown } from "../ui/Markdown";
import { PageHeader } from "../ui/PageHeader";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { Tabs } from "../ui/Tabs";
import { Time } from "../ui/Time";
import { PageEditor } from "./PageEditor";

function Article({ page }: { page: Page }) {
  const { references, references_withheld, unresolved_references } = page;
  return (
    <div class="split">
      <article class="article stack compact">
        {page.summary && (
          <div class="lead">
            <Markdown text={page.summary} />
          </div>
        )}
        {page.body ? <Markdown text={page.body} /> : <p class="muted">This page has no text yet.</p>}
      </article>
      <div class="aspects">
        <Section title="Citations">
          <ul class="lines">
            {references.map((ref) => (
              <li key={ref}>
                <RefLink to={ref} />
              </li>
            ))}
            {unresolved_references.map((urn) => (
              <li key={urn} class="mono muted">
                {urn}
              </li>
            ))}
            {references_withheld > 0 && (
              <li class="muted">
                <Lock />
                {plural(references_withheld, "citation")} withheld
              </li>
            )}
            {references.length + unresolved_references.length + references_withheld === 0 && (
              <li class="muted">None</li>
            )}
          </ul>
        </Section>
      </div>
    </div>
  );
}

export function KnowledgePage({ page, editable }: { page: Page; editable: boolean }) {
  const editor = useEditorInUrl();
  const isEditing = editable && editor.isOpen;
  const actions = (
    <>
      {editable && (
        <Button icon={Pencil} buttonRef={editor.opener} onClick={editor.open}>
          Edit
        </Button>
      )}
      <CopyButton text={page.ref} label="Copy reference" />
      {editable && <DeleteButton target={page.ref} name={page.title} list="/pages" />}
    </>
  );
  return (
    <>
      <PageHeader title={page.title} breadcrumbs={<a href="/pages">Pages</a>} actions={!isEditing && actions}>
        Version {page.version}, by {page.written_by}, <Time at={page.written_at} />
      </PageHeader>
      {isEditing ? (
        <PageEditor old={page} onSaved={editor.close} onCancel={editor.close} />
      ) : (
        <Tabs
          tabs={[
            { id: "page", label: "Page", content: <Article page={page} /> },
            { id: "history", label: "Edits", content: <History subject={{ ref: page.ref, editable }} /> },
          ]}
        />
      )}
    </>
  );
}
