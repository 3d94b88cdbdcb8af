// The banners on the old and the new name of a renamed dataset or column, each with a button that follows the rename.

import { useState } from "preact/hooks";
import { asProblem } from "../api/client";
import type { Rename } from "../api/generated";
import { write } from "../api/load";
import { toastWithUndo } from "../curation/curate";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { RefLink } from "../ui/RefLink";
import { Time } from "../ui/Time";

/** For how long a banner is shown if the old name is in use again. There, it is usually right to do nothing. */
const REUSED_NAME_MS = 30 * 24 * 60 * 60 * 1000;

const isOfColumn = (rename: Rename) => rename.from_ref !== rename.from_dataset;

function RenameNotice({ rename, here, editable }: { rename: Rename; here: string; editable: boolean }) {
  const { connection, from_ref, to_ref, name_reused } = rename;
  const [hasConflict, setHasConflict] = useState(false);
  const follow = async (on_conflict?: "keep" | "overwrite") => {
    try {
      const result = await write("follow_renames", { connection, options: { from_ref, to_ref, on_conflict } });
      if (result.changeset_id === null && result.skipped.length > 0) throw new Error("The new name no longer exists");
      toastWithUndo("Curation moved", result);
    } catch (error) {
      if (!asProblem(error).hint.includes("on_conflict")) throw error;
      setHasConflict(true);
    }
  };
  const where = isOfColumn(rename) ? "to the new name" : rename.to_ref === here ? "here" : "there";
  const buttons = hasConflict ? (
    <div class="row">
      <Button onClick={() => follow("overwrite")}>Keep the old name’s</Button>
      <Button onClick={() => follow("keep")}>Keep the new name’s</Button>
    </div>
  ) : (
    <Button onClick={() => follow()}>Move curation {where}</Button>
  );
  return (
    <Notice
      tone={name_reused ? "info" : "warn"}
      title={
        <>
          <RefLink to={from_ref} /> was renamed to <RefLink to={to_ref} /> <Time at={rename.detected_at} />
        </>
      }
      action={editable && buttons}
    >
      {hasConflict
        ? "Both names have curation, and some of it differs. Which should count where it does?"
        : name_reused
          ? "The old name is in use again, so it keeps its description, tags and other curation unless you move them."
          : "Descriptions, tags and other curation stay with the old name until they are moved."}
    </Notice>
  );
}

/** "renames" are those from and to the dataset "here" that nobody has followed, newest first. */
export function RenameNotices({ renames, here, editable }: { renames: Rename[]; here: string; editable: boolean }) {
  // A column that was renamed together with its dataset is followed with it.
  const goesWithDataset = (column: Rename) =>
    isOfColumn(column) &&
    renames.some((other) => other.from_ref === column.from_dataset && other.detected_at === column.detected_at);
  const shown = renames.filter(
    (rename) =>
      renames.find((other) => other.from_ref === rename.from_ref) === rename &&
      !goesWithDataset(rename) &&
      !(rename.name_reused && Date.now() - Date.parse(rename.detected_at) > REUSED_NAME_MS),
  );
  return (
    <>
      {shown.map((rename) => (
        <RenameNotice key={rename.from_ref} rename={rename} here={here} editable={editable} />
      ))}
    </>
  );
}
