// The Edits tab: an entity's changesets, newest first, each with its diffs and undo buttons.

import { Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { rpc, type Result } from "../api/client";
import { useLoad } from "../api/load";
import { groupBy } from "../lib/collections";
import { plural, humanize } from "../lib/format";
import { parseRef, refLabel, withoutColumn } from "../lib/ref";
import { AsyncContent } from "../ui/AsyncContent";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { ShowMore } from "../ui/ExpandableList";
import { Time } from "../ui/Time";
import { useChangeset } from "./changesets";
import type { Subject } from "./curate";
import { Diff } from "./Diff";
import { undo } from "./undo";

type ChangeRow = Result<"history_page">[number];

/** How many changes are shown at first, and how many each "Show more" adds. */
const STEP = 30;

/** "of" is the entity whose history is shown. A change of another one was made under an earlier name. */
function ChangeItem({ row, of, undoable }: { row: ChangeRow; of: string; undoable: boolean }) {
  const { entity, name } = parseRef(row.ref);
  const what = humanize(row.aspect);
  return (
    <li>
      <div class="muted">
        {what}
        {entity === "column" && (
          <>
            {" "}
            of <code>{name}</code>
          </>
        )}
        {refLabel(withoutColumn(row.ref)) !== refLabel(withoutColumn(of)) && (
          <>, under the earlier name {refLabel(withoutColumn(row.ref))}</>
        )}
      </div>
      {row.previous === null && row.value === null ? (
        <p class="muted">No difference to show.</p>
      ) : (
        <Diff before={row.previous} after={row.value} />
      )}
      {undoable && (
        <Button
          variant="quiet"
          icon={Undo2}
          label={`Undo only ${what.toLowerCase()}${entity === "column" ? ` of ${name}` : ""}`}
          onClick={() => undo({ change_id: row.change_id })}
        />
      )}
    </li>
  );
}

/** One changeset. "rows" are its changes that are listed here; it may have more, such as those of other entities. */
function ChangesetCard({ id, of, rows, editable }: { id: number; of: string; rows: ChangeRow[]; editable: boolean }) {
  const changeset = useChangeset(id);
  const total = changeset?.change_count ?? rows.length;
  const undone = changeset?.undone;
  const undoable = editable && changeset != null && !undone?.wholly;
  return (
    <article class="card edit" aria-label={`Edit ${id}`}>
      <header class="row">
        <div class="row grow">
          <strong>{rows[0]?.written_by}</strong>
          <span class="muted">
            <Time at={rows[0]?.written_at ?? ""} /> · edit {id}
          </span>
          {changeset?.rolls_back != null && <Badge>Undoes edit {changeset.rolls_back}</Badge>}
          {undone && (
            <Badge tone="warn">
              {undone.wholly ? "Undone" : "Partly undone"} in edit {undone.by}
            </Badge>
          )}
        </div>
        {undoable && (
          <Button icon={Undo2} onClick={() => undo({ changeset_id: id })}>
            {total > rows.length ? `Undo all ${plural(total, "change")}` : "Undo"}
          </Button>
        )}
      </header>
      {changeset?.note && <p>{changeset.note}</p>}
      <ul>
        {rows.map((row) => (
          <ChangeItem key={row.change_id} row={row} of={of} undoable={undoable && total > 1} />
        ))}
      </ul>
    </article>
  );
}

export function History({ subject: { ref, editable } }: { subject: Pick<Subject, "ref" | "editable"> }) {
  const [limit, setLimit] = useState(STEP);
  // One more row than is shown tells whether there are more.
  const load = async () => {
    const rows = await rpc("history_page", { ref, max_rows: limit + 1, only_differences: true });
    return { rows: rows.slice(0, limit), more: rows.length > limit };
  };
  return (
    <AsyncContent loaded={useLoad(`history ${ref} ${limit}`, load, { keepPrevious: true })}>
      {({ rows, more }) => (
        <div class="stack compact">
          {rows.length === 0 && (
            <EmptyState icon={Undo2} title="No edits yet">
              Each edit will be listed here, with what it changed.
            </EmptyState>
          )}
          {[...groupBy(rows, (row) => row.changeset_id)].map(([id, changes]) => (
            <ChangesetCard key={id} id={id} of={ref} rows={changes.toReversed()} editable={editable} />
          ))}
          {more && <ShowMore onClick={() => setLimit(limit + STEP)} />}
        </div>
      )}
    </AsyncContent>
  );
}
