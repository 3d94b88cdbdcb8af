// The context documents of a dataset: titled Markdown notes that are edited in place.

import { Pencil } from "lucide-preact";
import type { ContextDocument } from "../api/generated";
import { useEditor } from "../lib/hooks";
import { Button } from "../ui/Button";
import { Field, TextArea } from "../ui/Field";
import { Form, type FormValues } from "../ui/Form";
import { Markdown } from "../ui/Markdown";
import { AspectSection } from "./AspectSection";
import { curate, type Subject } from "./curate";

function Fields({ document }: { document?: ContextDocument }) {
  return (
    <>
      <Field required name="title" label="Title" value={document?.title} />
      <TextArea required name="content" label="Content" value={document?.content} rows={6} hint="Markdown." />
    </>
  );
}

function DocumentItem({ subject, document }: { subject: Subject; document: ContextDocument }) {
  const editor = useEditor();
  const save = async (values: FormValues) => {
    await curate(subject, "Document saved", {
      change_type: "update_context_document",
      target: document.id,
      title: values.text("title"),
      detail: values.text("content"),
    });
    editor.close();
  };
  if (editor.isOpen)
    return (
      <Form submit="Save" onSubmit={save} onCancel={editor.close}>
        <Fields document={document} />
      </Form>
    );
  return (
    <div class="row top">
      <div class="stack tight grow">
        <h3>{document.title}</h3>
        <Markdown text={document.content} />
      </div>
      {subject.editable && (
        <Button
          variant="quiet"
          icon={Pencil}
          label={`Edit ${document.title}`}
          buttonRef={editor.opener}
          onClick={editor.open}
        />
      )}
    </div>
  );
}

export function ContextDocuments({ subject }: { subject: Subject }) {
  const items = (subject.aspects.context_documents?.value ?? []).map((document) => ({
    id: document.id,
    name: document.title,
    content: <DocumentItem subject={subject} document={document} />,
    removal: { change_type: "remove_context_document", target: document.id },
  }));
  return (
    <AspectSection
      title="Context documents"
      layout="cards"
      items={items}
      subject={subject}
      noun="Document"
      addition={(values) => ({
        change_type: "add_context_document",
        target: values.text("title"),
        detail: values.text("content"),
      })}
    >
      <Fields />
    </AspectSection>
  );
}
