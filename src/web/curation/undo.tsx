import { Problem, rpc } from "../api/client";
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

interface Conflict {
  ref: string;
  aspect: string;
  changeset_id: number;
}

interface Plan {
  conflicts: Conflict[];
  aspects_written: number;
}

const functionFor = (target: Target) => ("change_id" in target ? "rollback_change" : "rollback");

function Obstacle({ conflict }: { conflict: Conflict }) {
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

function Refusal({ target, plan }: { target: Target; plan: Plan }) {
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
    await write(functionFor(target), { ...target, options: { skip_conflicts: true } });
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
    await write(functionFor(target), target);
    toast("Undone");
  } catch (error) {
    if (!(error instanceof Problem) || error.status !== 409) throw error;
    const plan = await rpc<Plan>(functionFor(target), { ...target, options: { dry_run: true } });
    if (plan.conflicts.length === 0) throw error;
    openDialog("This edit cannot be undone yet", <Refusal target={target} plan={plan} />);
  }
}
