import { Undo2 } from "lucide-preact";
import { useLoad, write } from "../api/load";
import { readChangeset } from "../curation/changesets";
import { plural } from "../lib/format";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { DialogForm, openDialog } from "../ui/Dialog";
import { Checkbox } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { toast } from "../ui/Toasts";

/**
 * An import's "Roll back" button, or a badge if all its changesets are undone. It shows nothing if the import wrote
 * nothing.
 */
export function ImportRollback({ id, changesets }: { id: number; changesets: number[] }) {
  const { data } = useLoad(`changesets of import ${id}`, () => Promise.all(changesets.map(readChangeset)));
  const written = data?.filter((changeset) => changeset !== null) ?? [];
  if (written.length === 0) return null;
  if (written.every(({ undone }) => undone?.wholly)) return <Badge tone="warn">Rolled back</Badge>;

  const rollBack = async ({ checked }: FormValues) => {
    const { conflicts } = await write("rollback_import", {
      import_id: id,
      skip_conflicts: checked("skip"),
    });
    toast(conflicts.length > 0 ? `Rolled back, but for ${plural(conflicts.length, "later edit")}` : "Rolled back");
  };
  const ask = () =>
    openDialog(
      "Roll this import back?",
      <DialogForm danger submit="Roll back" onSubmit={rollBack}>
        <p>What it wrote is taken out again, and what it replaced is restored.</p>
        <Checkbox name="skip" label="Leave what was edited since, and roll back the rest" />
      </DialogForm>,
    );
  return (
    <Button icon={Undo2} onClick={ask}>
      Roll back
    </Button>
  );
}
