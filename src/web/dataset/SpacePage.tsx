import { AccessTab } from "../access/AccessTab";
import { RequestAccess } from "../access/RequestAccess";
import { useRpc } from "../api/load";
import type { BrowseRow, Space } from "../api/types";
import { count, hasText, plural } from "../lib/format";
import { refHref } from "../lib/ref";
import { setParams, useParam } from "../lib/router";
import { Await } from "../ui/Await";
import { CopyButton } from "../ui/CopyButton";
import { Crumbs } from "../ui/Crumbs";
import { EntityIcon } from "../ui/EntityIcon";
import { FilterBox } from "../ui/Field";
import { PageHeader } from "../ui/PageHeader";
import { useSlice } from "../ui/Pager";
import { Table } from "../ui/Table";
import { Tabs } from "../ui/Tabs";
import { Time } from "../ui/Time";

function Entries({ rows }: { rows: BrowseRow[] }) {
  const filter = useParam("filter") ?? "";
  const { shown, pager } = useSlice(
    rows.filter(({ name, level }) => level !== "column" && hasText(filter, name)),
    100,
  );
  return (
    <div class="stack close" data-paged>
      <FilterBox label="Filter by name" value={filter} onChange={(text) => setParams({ filter: text, page: null })} />
      {shown.length === 0 ? (
        <p class="muted">Nothing here matches “{filter}”.</p>
      ) : (
        <Table label="Contents" headings={["Name", "Last read", "#Datasets"]}>
          {shown.map((row) => (
            <tr key={row.ref}>
              <th scope="row">
                <a class="ref" href={refHref(row.ref ?? "")}>
                  <EntityIcon type={row.level} />
                  {row.name}
                </a>
              </th>
              <td class="muted">{row.last_synced_at && <Time at={row.last_synced_at} />}</td>
              <td class="right">{count(row.dataset_count ?? 0)}</td>
            </tr>
          ))}
        </Table>
      )}
      {pager}
    </div>
  );
}

export function SpacePage({ space }: { space: Space }) {
  const contents = useRpc<BrowseRow[]>("browse", { connection: space.connection, path: space.path });
  return (
    <>
      <PageHeader
        title={space.name}
        above={<Crumbs of={space.ref} />}
        actions={
          <>
            <RequestAccess target={space.ref} />
            <CopyButton text={space.ref} label="Copy reference" />
          </>
        }
      >
        {plural(space.dataset_count, "dataset")}
      </PageHeader>
      <Tabs
        tabs={[
          {
            id: "contents",
            label: "Contents",
            content: <Await loaded={contents}>{(rows) => <Entries rows={rows} />}</Await>,
          },
          { id: "access", label: "Access", content: <AccessTab target={space.ref} owners={space.owners} /> },
        ]}
      />
    </>
  );
}
