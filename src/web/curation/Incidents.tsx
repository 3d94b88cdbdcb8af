// Lists, raises and resolves the incidents of a dataset.

import type { Incident } from "../api/generated";
import { StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { DialogForm, openDialog } from "../ui/Dialog";
import { Checkbox, Field, TextArea } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { ItemSection } from "../ui/ItemSection";
import { Notice } from "../ui/Notice";
import { curate, type Subject } from "./curate";

const incidentsOf = (subject: Subject) => subject.aspects.incidents?.value ?? [];

function askToResolve(subject: Subject, { id, title }: Incident) {
  const resolve = (values: FormValues) =>
    curate(subject, "Incident resolved", {
      change_type: "resolve_incident",
      target: id,
      detail: values.optional("message"),
    });
  openDialog(
    `Resolve “${title}”`,
    <DialogForm submit="Resolve" onSubmit={resolve}>
      <TextArea name="message" label="What was done" rows={3} />
    </DialogForm>,
  );
}

/** A warning for each open incident. It is shown above the tabs, so that every reader of the dataset notices it. */
export function OpenIncidents({ subject }: { subject: Subject }) {
  return (
    <>
      {incidentsOf(subject)
        .filter(({ status }) => status === "open")
        .map((incident) => (
          <Notice
            key={incident.id}
            tone="warn"
            title={`Open incident: ${incident.title}`}
            action={subject.editable && <Button onClick={() => askToResolve(subject, incident)}>Resolve</Button>}
          >
            {incident.description}
          </Notice>
        ))}
    </>
  );
}

export function Incidents({ subject }: { subject: Subject }) {
  const items = incidentsOf(subject).map(({ id, title, description, status, resolution }) => ({
    id,
    name: title,
    content: (
      <>
        <div class="row">
          <h3>{title}</h3>
          <StatusBadge value={status} />
        </div>
        <p class="muted">{description}</p>
        {resolution && <p>{resolution}</p>}
      </>
    ),
  }));
  const raise = (values: FormValues) =>
    curate(subject, "Incident raised", {
      change_type: values.checked("quality") ? "flag_quality_issue" : "raise_incident",
      target: values.text("title"),
      detail: values.optional("description"),
    });
  return (
    <ItemSection
      title="Incidents"
      layout="cards"
      items={items}
      editable={subject.editable}
      addLabel="Raise incident"
      onAdd={raise}
    >
      <Field required name="title" label="Title" />
      <TextArea name="description" label="What is wrong" rows={3} />
      <Checkbox name="quality" label="Also tag it as a quality issue" />
    </ItemSection>
  );
}
