import { useRef, useState } from "preact/hooks";
import { exists, Problem, rpc } from "../api/client";
import type { Page } from "../api/generated";
import { refresh, write } from "../api/load";
import { useDebounced } from "../lib/hooks";
import { Field, TextArea } from "../ui/Field";
import { Form, type FormValues } from "../ui/Form";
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

/** Throws if the slug is in use, because saving would replace the page that has it. */
async function requireUnusedSlug(slug: string) {
  if (await exists("pages", { slug }))
    throw new Problem(409, `A page with the slug “${slug}” exists already`, "Give this one another slug.");
}

/**
 * Throws if someone else has saved the page since it was loaded. It reloads first, so that their version is shown and a
 * second save succeeds.
 */
async function requireUnchanged({ ref, version }: Page) {
  const now = await rpc("fetch", { ref });
  if (now.entity === "knowledge_page" && now.version === version) return;
  await refresh();
  throw new Problem(409, "This page was changed while you were writing", "Saving again replaces that version.");
}

/** The form for a knowledge page, with a live preview. It edits the page given as "old", or creates one. */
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
  const preview = useDebounced(body, 200);
  const initialVersion = useRef(old?.version);

  const save = async ({ text, optional, raw }: FormValues) => {
    const slug = (optional("slug") ?? slugOf(title)).toLowerCase();
    if (old) await requireUnchanged(old);
    else if (slug) await requireUnusedSlug(slug);
    const page = {
      ...(old ? { ref: old.ref } : { slug }),
      title: text("title"),
      summary: optional("summary"),
      body: raw("body"),
    };
    onSaved(await write("write_page", { page }));
  };
  return (
    <div class="two-columns">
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
        {old && old.version !== initialVersion.current && (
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
