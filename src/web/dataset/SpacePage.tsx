// The page of a database or schema: what it contains, and its Access tab.

import { AccessTab } from "../access/AccessTab";
import { RequestAccess } from "../access/RequestAccess";
import type { BrowseRow, Space } from "../api/generated";
import { useRpc } from "../api/load";
import { isSpace } from "../api/predicates";
import { ChangesLink } from "../events/ChangesLink";
import { WatchButton } from "../inbox/WatchButton";
import { count, hasText, humanize, plural } from "../lib/format";
import { pathText, refHref } from "../lib/ref";
import { useTableTypes } from "../lineage/states";
import { AsyncContent } from "../ui/AsyncContent";
import { CopyButton } from "../ui/CopyButton";
import { Breadcrumbs } from "../ui/Breadcrumbs";
import { EntityIcon } from "../ui/EntityIcon";
import { useFilter } from "../ui/filter";
import { PageHeader } from "../ui/PageHeader";
import { usePagination } from "../ui/Pager";
import { Section } from "../ui/Section";
import { Table } from "../ui/Table";
import { Tabs } from "../ui/Tabs";
import { Time } from "../ui/Time";

function SpaceContents({ rows }: { rows: BrowseRow[] }) {
  const filter = useFilter("Filter by name");
  const { shown, pager } = usePagination(
    rows.filter(({ name, level }) => level !== "column" && hasText(filter.text, name)),
    100,
  );
  const typeOf = useTableTypes(shown);
  const hasSpaces = rows.some(isSpace);
  return (
    <div class="stack compact" data-paged>
      {filter.box}
      {shown.length === 0 ? (
        filter.noMatch
      ) : (
        <Table label="Contents" headings={["Name", "Last read", ...(hasSpaces ? ["#Datasets"] : [])]}>
          {shown.map((row) => (
            <tr key={row.ref}>
              <th scope="row">
                <a class="ref" href={refHref(row.ref ?? "")}>
                  <EntityIcon type={typeOf(row)} />
                  {row.name}
                </a>
              </th>
              <td class="muted">{row.last_synced_at && <Time at={row.last_synced_at} />}</td>
              {hasSpaces && <td class="right">{isSpace(row) && count(row.dataset_count ?? 0)}</td>}
            </tr>
          ))}
        </Table>
      )}
      {pager}
    </div>
  );
}

const OTHERS_SHOWN = 50;

/** Lists the routines, dashboards, charts and pipelines of a space, which browsing leaves out. */
function OtherClasses({ space }: { space: Space }) {
  const filters = {
    class: ["routine", "dashboard", "chart", "pipeline"],
    connection: space.connection,
    schema: pathText(space.path),
  };
  const { data } = useRpc("search", { query: "", filters, max_results: OTHERS_SHOWN });
  if (!data?.total) return null;
  const search = new URLSearchParams(
    Object.entries(filters).flatMap(([key, of]) => [of].flat().map((one) => [key, one])),
  );
  return (
    <Section
      title="Also here"
      action={data.total > OTHERS_SHOWN && <a href={`/?${search.toString()}`}>Search all {count(data.total)}</a>}
    >
      <Table label="Routines, dashboards and pipelines" headings={["Name", "Type"]}>
        {data.results.map((hit) => (
          <tr key={hit.ref}>
            <th scope="row">
              <a class="ref" href={refHref(hit.ref)}>
                <EntityIcon type={hit.type} datasetClass={hit.class} />
                {hit.name}
              </a>
            </th>
            <td class="muted">{humanize(hit.type)}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}

export function SpacePage({ space }: { space: Space }) {
  const contents = useRpc("browse", { connection: space.connection, path: space.path });
  return (
    <>
      <PageHeader
        title={space.name}
        breadcrumbs={<Breadcrumbs of={space.ref} />}
        actions={
          <>
            <RequestAccess target={space.ref} />
            <ChangesLink under={space.ref} />
            <WatchButton target={space.ref} name={space.name} />
            <CopyButton text={space.ref} label="Copy reference" />
          </>
        }
      >
        {plural(space.dataset_count, "dataset")}
        {space.comment && ` · ${space.comment}`}
      </PageHeader>
      <Tabs
        tabs={[
          {
            id: "contents",
            label: "Contents",
            content: (
              <div class="stack">
                <AsyncContent loaded={contents}>
                  {(rows) => rows.length > 0 && <SpaceContents rows={rows} />}
                </AsyncContent>
                <OtherClasses space={space} />
              </div>
            ),
          },
          { id: "access", label: "Access", content: <AccessTab target={space.ref} owners={space.owners} /> },
        ]}
      />
    </>
  );
}
