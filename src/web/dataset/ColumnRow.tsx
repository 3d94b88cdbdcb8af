import { ChevronRight, KeyRound, Waypoints } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { DatasetColumn, EnrichedColumn, Structure } from "../api/generated";
import { DataAspects } from "../curation/DataAspects";
import { Description } from "../curation/Description";
import { refHref } from "../lib/ref";
import { setParams } from "../lib/router";
import { StatusBadge } from "../ui/Badge";
import { CopyButton } from "../ui/CopyButton";
import { Markdown } from "../ui/Markdown";
import { RefLink } from "../ui/RefLink";
import { TagChips } from "../ui/TagChips";
import { columnLabels } from "./columnLabels";

interface Props {
  column: DatasetColumn;
  structure: Structure;
  /** The curation that the column inherits from the upstream column that it is a copy of. */
  inherited?: EnrichedColumn;
  editable: boolean;
  isOpen: boolean;
  /**
   * The page of the column list that this row is on. It goes into the URL, so that closing the row stays on that page.
   */
  page: number;
}

function Summary({ column, inherited }: Pick<Props, "column" | "inherited">) {
  const { aspects, comment } = column;
  const { classification, tags, origin } = columnLabels(column, inherited);
  const written = aspects.description?.value ?? inherited?.description;
  return (
    <div class="stack tight">
      {written ? <Markdown text={written} /> : comment && <p>{comment}</p>}
      <div class="row labels">
        {classification && <StatusBadge value={classification} />}
        <TagChips tags={tags} />
        {aspects.glossary_terms?.value.map(({ ref, name }) => (
          <RefLink key={ref} to={ref} name={name} />
        ))}
        {inherited?.inherited_from && (
          <small>
            Inherited from <RefLink to={inherited.inherited_from} />
          </small>
        )}
        {origin !== undefined && (
          <small>Labels from {origin ? <RefLink to={origin} /> : "data that you may not see"}</small>
        )}
      </div>
    </div>
  );
}

function Details({ column, editable }: Pick<Props, "column" | "editable">) {
  const subject = { ref: column.ref, aspects: column.aspects, editable };
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => panel.current?.scrollIntoView({ block: "nearest" }), []);
  return (
    <div ref={panel} class="column-details" role="group" aria-label={`Column ${column.name}`}>
      <Description subject={subject} comment={column.comment} />
      <div class="aspects">
        <DataAspects subject={subject} />
      </div>
      <div class="row">
        <a class="button" href={refHref(column.ref, { tab: "lineage" })}>
          <Waypoints />
          Trace its lineage
        </a>
        <a class="button" href={refHref(column.ref, { tab: "impact" })}>
          See what depends on it
        </a>
        <CopyButton text={column.ref} label="Copy its reference" />
      </div>
    </div>
  );
}

/** A column's row in the table, followed by a row with its editable curation while it is open. */
export function ColumnRow({ column, structure, inherited, editable, isOpen, page }: Props) {
  const toggle = () => setParams({ column: isOpen ? null : column.name, page: page > 1 ? String(page) : null });
  return (
    <>
      <tr class={isOpen ? "open" : ""}>
        <th scope="row">
          <button type="button" class="disclosure" aria-expanded={isOpen} onClick={toggle}>
            <ChevronRight />
            <span class="mono">{column.name}</span>
            {structure.primary_key.includes(column.name) && (
              <KeyRound class="key" role="img" aria-label="(primary key)" />
            )}
          </button>
        </th>
        <td class="muted">
          <div class="row labels type">
            <span class="mono">{column.type}</span>
            {column.nullable && <small>nullable</small>}
          </div>
        </td>
        <td>
          <Summary column={column} inherited={inherited} />
        </td>
      </tr>
      {isOpen && (
        <tr class="open">
          <td colSpan={3}>
            <Details column={column} editable={editable} />
          </td>
        </tr>
      )}
    </>
  );
}
