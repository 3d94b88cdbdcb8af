import { useState } from "preact/hooks";
import { Problem, view } from "../api/client";
import { write } from "../api/load";
import type { Page } from "../api/types";
import { useSettled } from "../lib/hooks";
import { Field, TextArea } from "../ui/Field";
import { Form, type Values } from "../ui/Form";
import { Markdown } from "../ui/Markdown";
import { Section } from "../ui/Section";

const slugOf = (title: string) =>
  title
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 60)
    .replace(/^-|-$/g, "");

/** Writing to a slug that exists would replace that page. */
async function requireFree(slug: string) {
  if ((await view("pages", { slug }, 1)).rows.length > 0)
    throw new Problem(409, `A page with the slug “${slug}” exists already`, "Give this one another slug.");
}

export function PageEditor({
  old,
  onSaved,
  onCancel,
}: {
  old?: Page;
  onSaved: (ref: string) => void;
  onCancel: () => void;
}) {
  const [title, setTitle] = useState("");
  const [body, setBody] = useState(old?.body ?? "");
  const preview = useSettled(body, 200);

  const save = async ({ text, optional, raw }: Values) => {
    const slug = (optional("slug") ?? slugOf(title)).toLowerCase();
    if (!old && slug) await requireFree(slug);
    const page = {
      ...(old ? { ref: old.ref } : { slug }),
      title: text("title"),
      summary: optional("summary"),
      body: raw("body"),
    };
    onSaved(await write<string>("write_page", { page }));
  };
  return (
    <div class="halves">
      <Form submit={old ? "Save" : "Publish"} onSubmit={save} onCancel={onCancel} keepOnEscape>
        <Field required name="title" label="Title" value={old?.title} onChange={setTitle} />
        {!old && (
          <Field name="slug" label="Slug" placeholder={slugOf(title)} required={title !== "" && slugOf(title) === ""} />
        )}
        <Field name="summary" label="Summary" value={old?.summary} />
        <TextArea
          code
          name="body"
          label="Body"
          rows={18}
          value={old?.body}
          onChange={setBody}
          hint="Markdown. Paste a reference to cite what it names."
        />
      </Form>
      <Section title="Preview">
        {preview ? <Markdown text={preview} /> : <p class="muted">Nothing to show yet.</p>}
      </Section>
    </div>
  );
}
