import type { Dataset } from "../api/generated";
import { write } from "../api/load";
import { toastWithUndo } from "../curation/curate";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { RefLink } from "../ui/RefLink";
import { Time } from "../ui/Time";

const reasons: Record<string, string> = {
  gone: "Its source no longer lists it.",
  excluded: "An exclusion now leaves it out of scans.",
  unregistered: "It was unregistered.",
  connection_dropped: "Its connection was dropped.",
};

function Removed({ dataset, editable }: { dataset: Dataset; editable: boolean }) {
  const { ref, removed_at, removed_reason, renamed_to = null } = dataset;
  const move = async () => toastWithUndo("Curation moved", await write("move", { from_ref: ref, to_ref: renamed_to }));
  return (
    <Notice
      tone="bad"
      title={<>This dataset was removed {removed_at && <Time at={removed_at} />}</>}
      action={editable && renamed_to && <Button onClick={move}>Move curation there</Button>}
    >
      {reasons[removed_reason ?? ""]}{" "}
      {renamed_to ? (
        <>
          It is now <RefLink to={renamed_to} />.
        </>
      ) : (
        "This is how it was last seen."
      )}
    </Notice>
  );
}

/** The warnings at the top of a dataset's page: it is removed, deprecated, or could not be read completely. */
export function DatasetNotices({ dataset, editable }: { dataset: Dataset; editable: boolean }) {
  const { removed, error, enrichment_error, structure } = dataset;
  return (
    <>
      {removed && <Removed dataset={dataset} editable={editable} />}
      {structure.deprecated && (
        <Notice tone="warn" title="Its source marks this as deprecated">
          {structure.deprecation_reason}
        </Notice>
      )}
      {error && (
        <Notice tone="warn" title="These are its last known columns">
          <p class="sentence">{error}</p>
        </Notice>
      )}
      {enrichment_error && (
        <Notice tone="warn" title="Its curation and lineage could not be read">
          <p class="sentence">{enrichment_error}</p>
        </Notice>
      )}
    </>
  );
}
