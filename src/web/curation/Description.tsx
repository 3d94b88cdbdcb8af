import { Pencil } from "lucide-preact";
import { useRef } from "preact/hooks";
import { Problem } from "../api/client";
import { refresh } from "../api/load";
import { useEditor } from "../lib/hooks";
import { Button } from "../ui/Button";
import { TextArea } from "../ui/Field";
import { Form, type FormValues } from "../ui/Form";
import { Markdown } from "../ui/Markdown";
import { Notice } from "../ui/Notice";
import { Section } from "../ui/Section";
import { Time } from "../ui/Time";
import { curate, type Subject } from "./curate";

function Editor({ subject, comment, close }: { subject: Subject; comment?: string | null; close: () => void }) {
  const written = subject.aspects.description;
  const version = written?.version ?? 0;
  const initialVersion = useRef(version);
  const changedMeanwhile = version !== initialVersion.current;

  const save = async (values: FormValues) => {
    try {
      await curate(subject, "Description saved", {
        change_type: "update_description",
        detail: values.text("text"),
        expected_version: version,
      });
      close();
    } catch (error) {
      if (error instanceof Problem && error.status === 409) await refresh();
      throw error;
    }
  };
  return (
    <Form submit="Save" onSubmit={save} onCancel={close}>
      {changedMeanwhile && (
        <Notice tone="warn" title="This was changed while you were writing. Saving replaces it:">
          {written?.value ?? "(no description)"}
        </Notice>
      )}
      <TextArea
        name="text"
        label="Text"
        value={written?.value ?? comment}
        rows={5}
        hint="Markdown. Ctrl+Enter saves."
      />
    </Form>
  );
}

/** Shows and edits an entity's description. Until one is written, the source's own comment is shown. */
export function Description({ subject, comment }: { subject: Subject; comment?: string | null }) {
  const editor = useEditor();
  const written = subject.aspects.description;
  const edit = subject.editable && !editor.isOpen && (
    <Button variant="quiet" icon={Pencil} label="Edit description" buttonRef={editor.opener} onClick={editor.open} />
  );
  return (
    <Section title="Description" action={edit}>
      {editor.isOpen ? (
        <Editor subject={subject} comment={comment} close={editor.close} />
      ) : written ? (
        <>
          <Markdown text={written.value} />
          <small>
            {written.written_by}, <Time at={written.written_at} />
          </small>
        </>
      ) : comment ? (
        <>
          <p class="prose pre-wrap">{comment}</p>
          <small>The source's comment</small>
        </>
      ) : (
        <p class="muted">No description yet.</p>
      )}
    </Section>
  );
}
