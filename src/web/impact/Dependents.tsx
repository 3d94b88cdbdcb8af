// The lists that the Impact tab and a migration's findings share: dependents, and blind spots.

import type { Dependent } from "../api/generated";
import { refLabel } from "../lib/ref";
import { ListedEntity, useDatasetStates } from "../lineage/states";
import { Badge } from "../ui/Badge";
import { ExpandableList } from "../ui/ExpandableList";
import { Notice } from "../ui/Notice";
import { Table } from "../ui/Table";
import { blocksDrop, objectNames, ownerNames, viaName } from "./wording";

function Rows({ dependents }: { dependents: Dependent[] }) {
  const { stateOf } = useDatasetStates(dependents.map(({ ref }) => ref));
  return dependents.map((dependent) => {
    const { ref, cataloged, removed, indirect, reason, through, owners } = dependent;
    return (
      <tr key={ref}>
        <th scope="row">
          <ListedEntity of={ref} state={stateOf(ref)} tab="impact" isOutside={cataloged === false} removed={removed} />
        </th>
        <td class="wrap">
          <div class="stack tight">
            <div class="row labels">
              {viaName(dependent)}
              {indirect && dependent.via !== "foreign_key" && <Badge tone="warn">Indirect</Badge>}
              {blocksDrop(dependent) && <Badge tone="bad">Blocks a drop</Badge>}
            </div>
            {[`${reason ? "May depend" : "Depends"} on ${refLabel(through)}`, reason ?? [], objectNames(dependent)]
              .flat()
              .map((remark) => (
                <small key={remark} class="sentence">
                  {remark}
                </small>
              ))}
          </div>
        </td>
        <td>{ownerNames(owners).join(", ") || <span class="muted">None</span>}</td>
      </tr>
    );
  });
}

interface Props {
  label: string;
  dependents: Dependent[];
  initialCount: number;
}

export function DependentTable({ label, dependents, initialCount }: Props) {
  return (
    <ExpandableList items={dependents} initialCount={initialCount}>
      {(shown) => (
        <Table label={label} headings={["Name", "Via", "Owners"]}>
          <Rows dependents={shown} />
        </Table>
      )}
    </ExpandableList>
  );
}

export function BlindSpots({ sentences }: { sentences: string[] }) {
  if (sentences.length === 0) return null;
  return (
    <Notice tone="warn" title="Blind spots">
      <ul class="stack tight wrap" aria-label="Blind spots">
        {sentences.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
    </Notice>
  );
}
