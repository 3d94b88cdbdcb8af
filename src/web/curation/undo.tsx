// Undoes a changeset or a single change. If later edits conflict, a dialog lists them and offers to undo the rest.

import { Problem, rpc } from "../api/client";
import type { Rollback, RollbackConflict } from "../api/generated";
import { write } from "../api/load";
import { plural, humanize } from "../lib/format";
import { Button } from "../ui/Button";
import { closeDialog, DialogForm, openDialog } from "../ui/Dialog";
import { ExpandableList } from "../ui/ExpandableList";
import { RefLink } from "../ui/RefLink";
import { Time } from "../ui/Time";
import { toast } from "../ui/Toasts";
import { useChangeset } from "./changesets";

type UndoTarget = { changeset_id: number } | { change_id: number };

/** Calls the rollback function that fits the target. "call" is write, or rpc for a dry run, which needs no reload. */
const rollBack = (call: typeof rpc, target: UndoTarget, options?: object) =>
  "change_id" in target ? call("rollback_change", { ...target, options }) : call("rollback", { ...target, options });

function ConflictItem({ conflict }: { conflict: RollbackConflict }) {
  const later = useChangeset(conflict.changeset_id);
  return (
    <li>
      <div>
        <strong>{humanize(conflict.aspect)}</strong> of <RefLink to={conflict.ref} />, in edit {conflict.changeset_id}
        {later && (
          <>
            {" "}
            by {later.written_by}, <Time at={later.written_at} />
          </>
        )}
      </div>
    </li>
  );
}

/** The dialog for an undo that conflicts. "plan" is the result of a dry run. */
function ConflictDialog({ target, plan }: { target: UndoTarget; plan: Rollback }) {
  const reasons = (
    <>
      <p>Undoing it would overwrite what was written since:</p>
      <ExpandableList items={plan.conflicts} initialCount={5}>
        {(shown) => (
          <ul class="cards">
            {shown.map((conflict) => (
              <ConflictItem key={conflict.ref + conflict.aspect} conflict={conflict} />
            ))}
          </ul>
        )}
      </ExpandableList>
      <p>Undo the later edits first, starting with the newest.</p>
    </>
  );
  if (plan.aspects_written === 0)
    return (
      <div class="form">
        {reasons}
        <div>
          <Button onClick={closeDialog}>Close</Button>
        </div>
      </div>
    );

  const undoTheRest = async () => {
    await rollBack(write, target, { skip_conflicts: true });
    toast("The rest is undone");
  };
  return (
    <DialogForm submit={`Undo the other ${plural(plan.aspects_written, "change")}`} onSubmit={undoTheRest}>
      {reasons}
    </DialogForm>
  );
}

/** Rolls the target back, or opens a dialog that lists the conflicting edits. */
export async function undo(target: UndoTarget) {
  try {
    await rollBack(write, target);
    toast("Undone");
  } catch (error) {
    if (!(error instanceof Problem) || error.status !== 409) throw error;
    const plan = await rollBack(rpc, target, { dry_run: true });
    if (plan.conflicts.length === 0) throw error;
    openDialog("This edit cannot be undone yet", <ConflictDialog target={target} plan={plan} />);
  }
}
