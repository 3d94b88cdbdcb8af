import { view } from "../api/client";
import type { Dataset } from "../api/generated";
import { useLoad } from "../api/load";
import { lazy } from "../ui/lazy";
import { Notice } from "../ui/Notice";
import { RefLink } from "../ui/RefLink";
import { Time } from "../ui/Time";

const RenameNotices = lazy(async () => (await import("./RenameNotices")).RenameNotices);

/** Loads the latest renames from and to a dataset or its columns that nobody has followed. */
async function openRenames(ref: string) {
  const sides = [{ from_dataset: ref }, { to_dataset: ref }];
  const pages = sides.map((side) => view("renames", { ...side, followed: "false", order: "detected_at.desc" }, 100));
  return (await Promise.all(pages)).flatMap(({ rows }) => rows);
}

const reasons: Record<string, string> = {
  gone: "Its source no longer lists it.",
  excluded: "An exclusion now leaves it out of scans.",
  unregistered: "It was unregistered.",
  connection_dropped: "Its connection was dropped.",
};

function Removed({ dataset }: { dataset: Dataset }) {
  const { removed_at, removed_reason, renamed_to = null } = dataset;
  return (
    <Notice tone="bad" title={<>This dataset was removed {removed_at && <Time at={removed_at} />}</>}>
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

/** The warnings at the top of a dataset's page: it is removed, renamed, deprecated, or could not be read completely. */
export function DatasetNotices({ dataset, editable }: { dataset: Dataset; editable: boolean }) {
  const { ref, removed, error, enrichment_error, structure } = dataset;
  const { data: renames = [] } = useLoad(`renames ${ref}`, () => openRenames(ref));
  return (
    <>
      {removed && <Removed dataset={dataset} />}
      {renames.length > 0 && <RenameNotices renames={renames} here={ref} editable={editable} />}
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
