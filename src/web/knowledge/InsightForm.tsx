import type { Dataset } from "../api/generated";
import { write } from "../api/load";
import { DialogForm, openDialog } from "../ui/Dialog";
import { Select, TextArea } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { toast } from "../ui/Toasts";

/** Opens the Suggest dialog, in which a reader who may not curate submits an insight for review. */
export function openInsightForm(dataset: Dataset) {
  const send = async ({ text, optional }: FormValues) => {
    const detail = optional("description");
    const suggested_changes = detail ? [{ change_type: "update_description", detail }] : [];
    await write("capture", {
      record: { entity: "insight", text: text("text"), refs: [text("ref")], suggested_changes },
    });
    toast("Sent for review");
  };
  const choices = [
    { value: dataset.ref, label: "The whole dataset" },
    ...dataset.columns.map(({ ref, name }) => ({ value: ref, label: name })),
  ];
  openDialog(
    `Suggest a change to ${dataset.name}`,
    <DialogForm submit="Send for review" onSubmit={send}>
      <Select name="ref" label="About" choices={choices} />
      <TextArea required name="text" label="What should others know?" rows={3} />
      <TextArea
        name="description"
        label="A better description"
        rows={3}
        hint="Optional. A curator can apply it as it is."
      />
    </DialogForm>,
  );
}
