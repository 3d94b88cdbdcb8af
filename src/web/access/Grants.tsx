import type { Privilege } from "../api/generated";
import { useRpc, write } from "../api/load";
import { groupBy } from "../lib/collections";
import { words } from "../lib/format";
import { Await } from "../ui/Await";
import { Badge } from "../ui/Badge";
import { Field, Select } from "../ui/Field";
import type { Values } from "../ui/Form";
import { ItemSection } from "../ui/ItemSection";
import { Section } from "../ui/Section";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { toast } from "../ui/Toasts";
import { levels } from "./levels";

function CatalogGrants({ target, grants }: { target: string; grants: Privilege[] }) {
  const grant = (role: string, level: string) => write("grant", { ref: target, role, level });
  const items = grants.map(({ grantee, level, granted_by, granted_at }) => ({
    name: `the grant of ${grantee}`,
    content: (
      <div class="row">
        <strong>{grantee}</strong>
        <Badge tone="info">{words(level)}</Badge>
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
  const add = (values: Values) => grant(values.text("role"), values.text("level"));
  return (
    <ItemSection
      editable
      title="Grants"
      layout="cards"
      items={items}
      none="No direct grants. Those on a space above hold here too."
      adds="Add grant"
      onAdd={add}
    >
      <Field required name="role" label="Role" />
      <Select name="level" label="Level" choices={levels} />
    </ItemSection>
  );
}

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
    <Await loaded={useRpc("grants", { ref: target })}>
      {(grants) => (
        <>
          <CatalogGrants target={target} grants={grants.filter(({ origin }) => origin === "catalog")} />
          <SourcePrivileges grants={grants.filter(({ origin }) => origin === "source")} />
        </>
      )}
    </Await>
  );
}
