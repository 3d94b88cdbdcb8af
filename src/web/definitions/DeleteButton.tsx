import { Trash2 } from "lucide-preact";
import { rpc } from "../api/client";
import { refresh } from "../api/load";
import { toastWithUndo } from "../curation/curate";
import { navigate } from "../lib/router";
import { Button } from "../ui/Button";
import { DialogForm, openDialog } from "../ui/Dialog";
import { Checkbox } from "../ui/Field";
import type { FormValues } from "../ui/Form";

/**
 * Deletes a definition or a page after a confirmation, then goes to the path in "list". With "canBeInUse", the dialog
 * also offers to remove it from the entities that use it.
 */
export function DeleteButton({
  target,
  name,
  list,
  canBeInUse,
}: {
  target: string;
  name: string;
  list: string;
  canBeInUse?: boolean;
}) {
  const remove = async (values: FormValues) => {
    const result = await rpc("delete_definition", {
      ref: target,
      force: values.checked("force"),
    });
    navigate(list);
    await refresh();
    toastWithUndo(`Deleted “${name}”`, result);
  };
  const ask = () =>
    openDialog(
      `Delete “${name}”?`,
      <DialogForm danger submit="Delete" onSubmit={remove}>
        <p>You can undo this right afterwards.</p>
        {canBeInUse && <Checkbox name="force" label="Also take it off everything that carries it" />}
      </DialogForm>,
    );
  return <Button icon={Trash2} label={`Delete ${name}`} onClick={ask} />;
}
