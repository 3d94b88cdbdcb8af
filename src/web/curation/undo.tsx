import { Problem, rpc } from "../api/client";
import type { Rollback, RollbackConflict } from "../api/generated";
import { write } from "../api/load";
import { plural, words } from "../lib/format";
import { Button } from "../ui/Button";
import { closeDialog, DialogForm, openDialog } from "../ui/Dialog";
import { Growing } from "../ui/Growing";
import { RefLink } from "../ui/RefLink";
import { Time } from "../ui/Time";
import { toast } from "../ui/Toasts";
import { useChangeset } from "./changesets";

type Target = { changeset_id: number } | { change_id: number };

const rollBack = (call: typeof rpc, target: Target, options?: object) =>
  "change_id" in target ? call("rollback_change", { ...target, options }) : call("rollback", { ...target, options });

function Obstacle({ conflict }: { conflict: RollbackConflict }) {
  const later = useChangeset(conflict.changeset_id);
  return (
    <li>
      <div>
        <strong>{words(conflict.aspect)}</strong> of <RefLink to={conflict.ref} />, in edit {conflict.changeset_id}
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

function Refusal({ target, plan }: { target: Target; plan: Rollback }) {
  const reasons = (
    <>
      <p>Undoing it would overwrite what was written since:</p>
      <Growing items={plan.conflicts} step={5}>
        {(shown) => (
          <ul class="cards">
            {shown.map((conflict) => (
              <Obstacle key={conflict.ref + conflict.aspect} conflict={conflict} />
            ))}
          </ul>
        )}
      </Growing>
      <p>Undo the later edit first, and this one will go through.</p>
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

/** Rolls an edit back, or explains what stands in the way. */
export async function undo(target: Target) {
  try {
    await rollBack(write, target);
    toast("Undone");
  } catch (error) {
    if (!(error instanceof Problem) || error.status !== 409) throw error;
    const plan = await rollBack(rpc, target, { dry_run: true });
    if (plan.conflicts.length === 0) throw error;
    openDialog("This edit cannot be undone yet", <Refusal target={target} plan={plan} />);
  }
}
