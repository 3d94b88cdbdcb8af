// The table of a dataset's columns, with a filter and a pager.

import { useMemo } from "preact/hooks";
import type { Dataset, DatasetColumn, EnrichedColumn } from "../api/generated";
import { useRpc } from "../api/load";
import { count, hasText } from "../lib/format";
import { useParam } from "../lib/router";
import { useFilter } from "../ui/filter";
import { usePagination } from "../ui/Pager";
import { Section } from "../ui/Section";
import { Table } from "../ui/Table";
import { columnLabels } from "./columnLabels";
import { ColumnRow } from "./ColumnRow";

/** Only one page is rendered, so that a table with thousands of columns opens as quickly as a small one. */
const PAGE_SIZE = 100;

/** Loads the curation that columns inherit through lineage, by column name. */
function useInheritedCuration({ ref, lineage }: Dataset) {
  const { data } = useRpc("enrich_dataset", lineage.upstream.length > 0 ? { ref } : null);
  return useMemo(
    () => new Map(data?.tables[0]?.columns.filter((note) => note.inherited_from).map((note) => [note.name, note])),
    [data],
  );
}

function matches(filter: string, column: DatasetColumn, inherited?: EnrichedColumn) {
  const { name, type, comment, aspects } = column;
  const terms = aspects.glossary_terms?.value.map((term) => term.name) ?? [];
  const { classification, tags } = columnLabels(column, inherited);
  return hasText(
    filter,
    name,
    type,
    aspects.description?.value ?? comment ?? inherited?.description,
    classification,
    ...tags,
    ...terms,
  );
}

export function Columns({ dataset, editable }: { dataset: Dataset; editable: boolean }) {
  const title = dataset.kind === "graphql" ? "Arguments" : dataset.class === "routine" ? "Results" : "Columns";
  const filter = useFilter(`Filter ${title.toLowerCase()}`);
  const open = useParam("column");
  const notes = useInheritedCuration(dataset);
  const found = dataset.columns.filter((column) => matches(filter.text, column, notes.get(column.name)));
  const { shown, pager } = usePagination(
    found,
    PAGE_SIZE,
    found.findIndex(({ name }) => name === open),
  );

  if (dataset.columns.length === 0)
    return (
      <Section title={title}>
        <p class="muted">It has none.</p>
      </Section>
    );
  const action = (
    <>
      <span class="count">{count(dataset.columns.length)}</span>
      {filter.box}
    </>
  );
  return (
    <Section title={title} action={action}>
      <div class="columns" data-paged>
        {found.length === 0 ? (
          filter.noMatch
        ) : (
          <Table label={title} headings={["Name", "Type", "Description"]}>
            {shown.map((column) => (
              <ColumnRow
                key={column.name}
                column={column}
                structure={dataset.structure}
                inherited={notes.get(column.name)}
                editable={editable}
                isOpen={column.name === open}
                page={Math.floor(found.indexOf(column) / PAGE_SIZE) + 1}
              />
            ))}
          </Table>
        )}
      </div>
      {pager}
    </Section>
  );
}
