// The Edits tab: an entity's changesets, newest first, each with its diffs and undo buttons.

import { Undo2 } from "lucide-preact";
import type { ChangeRow } from "../api/generated";
import { groupBy } from "../lib/collections";
import { plural, humanize } from "../lib/format";
import { parseRef } from "../lib/ref";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { ViewRows } from "../ui/ViewRows";
import { Time } from "../ui/Time";
import { useChangeset } from "./changesets";
import type { Subject } from "./curate";
import { Diff } from "./Diff";
import { undo } from "./undo";

function ChangeItem({ row, undoable }: { row: ChangeRow; undoable: boolean }) {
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
      </div>
      <Diff before={row.previous} after={row.value} />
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
function ChangesetCard({ id, rows, editable }: { id: number; rows: ChangeRow[]; editable: boolean }) {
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
          <ChangeItem key={row.change_id} row={row} undoable={undoable && total > 1} />
        ))}
      </ul>
    </article>
  );
}

export function History({ subject }: { subject: Pick<Subject, "ref" | "editable"> }) {
  return (
    <ViewRows
      of="changes"
      filter={{ subject: subject.ref, order: "change_id.desc" }}
      step={30}
      empty={
        <EmptyState icon={Undo2} title="No edits yet">
          Each edit will be listed here, with what it changed.
        </EmptyState>
      }
    >
      {(rows) =>
        [...groupBy(rows, (row) => row.changeset_id)].map(([id, changes]) => (
          <ChangesetCard key={id} id={id} rows={changes.toReversed()} editable={subject.editable} />
        ))
      }
    </ViewRows>
  );
}
