import { useRef, useState } from "preact/hooks";
import { exists, Problem, rpc } from "../api/client";
import type { Page } from "../api/generated";
import { refresh, write } from "../api/load";
import { useSettled } from "../lib/hooks";
import { Field, TextArea } from "../ui/Field";
import { Form, type Values } from "../ui/Form";
import { Markdown } from "../ui/Markdown";
import { Notice } from "../ui/Notice";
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
  if (await exists("pages", { slug }))
    throw new Problem(409, `A page with the slug “${slug}” exists already`, "Give this one another slug.");
}

async function requireUnchanged({ ref, version }: Page) {
  const now = await rpc("fetch", { ref });
  if (now.entity === "knowledge_page" && now.version === version) return;
  await refresh();
  throw new Problem(409, "This page was changed while you were writing", "Saving again replaces that version.");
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
  const startedFrom = useRef(old?.version);

  const save = async ({ text, optional, raw }: Values) => {
    const slug = (optional("slug") ?? slugOf(title)).toLowerCase();
    if (old) await requireUnchanged(old);
    else if (slug) await requireFree(slug);
    const page = {
      ...(old ? { ref: old.ref } : { slug }),
      title: text("title"),
      summary: optional("summary"),
      body: raw("body"),
    };
    onSaved(await write("write_page", { page }));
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
      <div class="stack">
        {old && old.version !== startedFrom.current && (
          <Notice tone="warn" title={`Meanwhile, ${old.written_by} saved this:`}>
            <strong>{old.title}</strong>
            <p>{old.summary}</p>
            <Markdown text={old.body ?? ""} />
          </Notice>
        )}
        <Section title="Preview">
          {preview ? <Markdown text={preview} /> : <p class="muted">Nothing to show yet.</p>}
        </Section>
      </div>
    </div>
  );
}
