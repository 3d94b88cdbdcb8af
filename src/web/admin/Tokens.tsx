// Admin > Tokens: lists, creates and revokes tokens.

import { KeyRound, Plus } from "lucide-preact";
import { useCaller } from "../api/caller";
import type { Token } from "../api/generated";
import { write } from "../api/load";
import { StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Code } from "../ui/Code";
import { CopyButton } from "../ui/CopyButton";
import { closeDialog, confirmThen, DialogForm, openDialog } from "../ui/Dialog";
import { EmptyState } from "../ui/EmptyState";
import { Field, Select } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { ViewRows } from "../ui/ViewRows";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { Toolbar } from "./Toolbar";

const lifetimes = [
  ...["1 day", "30 days", "90 days", "1 year"].map((value) => ({ value, label: `In ${value}` })),
  { value: "", label: "Never" },
];

/** Creates a token and shows its secret, which the server returns only this once. */
async function create({ text, optional }: FormValues) {
  const secret = await write("create_token", {
    role: text("role"),
    name: text("name"),
    expires: optional("expires"),
  });
  openDialog(
    "Copy the token now",
    <div class="form">
      <p>It is shown only this once.</p>
      <Code text={secret} label="Copy token" />
      <div class="row">
        <Button variant="primary" onClick={closeDialog}>
          Done
        </Button>
        <CopyButton text={`${location.origin}/#token=${secret}`} label="Copy a sign-in link" />
      </div>
    </div>,
  );
}

function TokenForm() {
  return (
    <DialogForm submit="Create" onSubmit={create}>
      <Field required name="name" label="Name" />
      <Field
        required
        name="role"
        label="Acts as role"
        value={useCaller().role}
        hint="Your own role, or one that you are a member of."
      />
      <Select
        name="expires"
        label="Expires"
        value="30 days"
        choices={lifetimes}
        hint="At the latest with the token that you signed in with."
      />
    </DialogForm>
  );
}

function Row({ token }: { token: Token }) {
  const { name } = token;
  const revoke = () =>
    confirmThen(
      `Revoke “${name}”?`,
      "It stops working at once, as do the tokens that were made with it.",
      "Revoke",
      () => write("revoke_token", { name }),
    );
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>{token.role}</td>
      <td>
        <StatusBadge value={token.status} />
      </td>
      <td class="muted nowrap">
        {token.created_by}, <Time at={token.created_at} />
      </td>
      <td class="muted nowrap">{token.expires_at ? <Time at={token.expires_at} /> : "Never"}</td>
      <td class="actions">
        {token.status !== "revoked" && (
          <Button variant="quiet" label={`Revoke ${name}`} onClick={revoke}>
            Revoke
          </Button>
        )}
      </td>
    </tr>
  );
}

export function Tokens() {
  return (
    <div class="stack compact">
      <Toolbar description="A token signs in to the portal, the REST API and MCP as a role.">
        <Button variant="primary" icon={Plus} onClick={() => openDialog("New token", <TokenForm />)}>
          New token
        </Button>
      </Toolbar>
      <ViewRows
        of="tokens"
        filter={{ order: "created_at.desc" }}
        empty={<EmptyState icon={KeyRound} title="No tokens" />}
      >
        {(rows) => (
          <Table label="Tokens" headings={["Name", "Role", "Status", "Made", "Expires", ""]}>
            {rows.map((row) => (
              <Row key={row.name + row.created_at} token={row} />
            ))}
          </Table>
        )}
      </ViewRows>
    </div>
  );
}
