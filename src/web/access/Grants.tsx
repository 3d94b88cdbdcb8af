import type { Privilege } from "../api/generated";
import { useRpc, write } from "../api/load";
import { groupBy } from "../lib/collections";
import { humanize } from "../lib/format";
import { AsyncContent } from "../ui/AsyncContent";
import { Badge } from "../ui/Badge";
import { Field, Select } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { ItemSection } from "../ui/ItemSection";
import { Section } from "../ui/Section";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { toast } from "../ui/Toasts";
import { accessLevels } from "./levels";

/** The grants made in the catalog, which can be added and revoked here. */
function CatalogGrants({ target, grants }: { target: string; grants: Privilege[] }) {
  const grant = (role: string, level: string) => write("grant", { ref: target, role, level });
  const items = grants.map(({ grantee, level, granted_by, granted_at }) => ({
    name: `the grant of ${grantee}`,
    content: (
      <div class="row">
        <strong>{grantee}</strong>
        <Badge tone="info">{humanize(level)}</Badge>
        <small>
          by {granted_by}, {granted_at && <Time at={granted_at} />}
        </small>
      </div>
    ),
    remove: async () => {
      await write("revoke", { ref: target, role: grantee });
      toast("Grant revoked", () => grant(grantee, level));
    },
  }));
  const add = (values: FormValues) => grant(values.text("role"), values.text("level"));
  return (
    <ItemSection
      editable
      title="Grants"
      layout="cards"
      items={items}
      emptyText="No direct grants. Those on a space above hold here too."
      addLabel="Add grant"
      onAdd={add}
    >
      <Field required name="role" label="Role" />
      <Select name="level" label="Level" choices={accessLevels} />
    </ItemSection>
  );
}

/** The privileges that a scan found in the source. They are only shown. */
function SourcePrivileges({ grants }: { grants: Privilege[] }) {
  if (grants.length === 0) return null;
  return (
    <Section title="Privileges in the source">
      <Table label="Privileges in the source" headings={["Grantee", "Privileges"]}>
        {[...groupBy(grants, ({ grantee }) => grantee)].map(([grantee, own]) => (
          <tr key={grantee}>
            <th scope="row">{grantee}</th>
            <td class="mono muted">
              {own.map(({ level, column_name }) => (column_name ? `${level} (${column_name})` : level)).join(", ")}
            </td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}

export function Grants({ target }: { target: string }) {
  return (
    <AsyncContent loaded={useRpc("grants", { ref: target })}>
      {(grants) => (
        <>
          <CatalogGrants target={target} grants={grants.filter(({ origin }) => origin === "catalog")} />
          <SourcePrivileges grants={grants.filter(({ origin }) => origin === "source")} />
        </>
      )}
    </AsyncContent>
  );
}
