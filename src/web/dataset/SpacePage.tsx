// The page of a database or schema: what it contains, and its Access tab.

import { AccessTab } from "../access/AccessTab";
import { RequestAccess } from "../access/RequestAccess";
import type { BrowseRow, Space } from "../api/generated";
import { useRpc } from "../api/load";
import { isSpace } from "../api/predicates";
import { count, hasText, plural } from "../lib/format";
import { refHref } from "../lib/ref";
import { AsyncContent } from "../ui/AsyncContent";
import { CopyButton } from "../ui/CopyButton";
import { Breadcrumbs } from "../ui/Breadcrumbs";
import { EntityIcon } from "../ui/EntityIcon";
import { useFilter } from "../ui/filter";
import { PageHeader } from "../ui/PageHeader";
import { usePagination } from "../ui/Pager";
import { Table } from "../ui/Table";
import { Tabs } from "../ui/Tabs";
import { Time } from "../ui/Time";

function SpaceContents({ rows }: { rows: BrowseRow[] }) {
  const filter = useFilter("Filter by name");
  const { shown, pager } = usePagination(
    rows.filter(({ name, level }) => level !== "column" && hasText(filter.text, name)),
    100,
  );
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
                  <EntityIcon type={row.level} />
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
            content: <AsyncContent loaded={contents}>{(rows) => <SpaceContents rows={rows} />}</AsyncContent>,
          },
          { id: "access", label: "Access", content: <AccessTab target={space.ref} owners={space.owners} /> },
        ]}
      />
    </>
  );
}
