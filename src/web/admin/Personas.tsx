// Admin > Personas: lists, adds, edits and drops personas.

import { Plus, Users } from "lucide-preact";
import { exists, Problem } from "../api/client";
import type { Persona } from "../api/generated";
import { write } from "../api/load";
import { entriesOf } from "../lib/collections";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { DialogForm, openDialog } from "../ui/Dialog";
import { EmptyState } from "../ui/EmptyState";
import { Checkbox, Field } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { ViewRows } from "../ui/ViewRows";
import { Table } from "../ui/Table";
import { toast } from "../ui/Toasts";
import { RowActions } from "./RowActions";
import { Toolbar } from "./Toolbar";

const capabilities = {
  curate: "Curate: write curation, definitions and pages",
  ingest: "Ingest: register tables, record calls and lineage",
  profile: "Profile: run profiles and checks, see profiled values",
  query: "Query: run read-only SQL",
  execute: "Execute: run any SQL",
  admin: "Admin: everything, on every connection",
};

/** Adds a persona, or edits the one given as "old". */
function PersonaForm({ old }: { old?: Persona }) {
  const save = async ({ text, all, list }: FormValues) => {
    const name = old?.name ?? text("name");
    // catalog_set_persona would overwrite a persona of the same name, so check that the name is unused.
    if (!old && (await exists("personas", { name }))) throw new Problem(409, `The persona “${name}” exists already`);
    await write("set_persona", {
      name,
      roles: list("roles", old?.roles),
      allow: list("allow", old?.allow),
      deny: list("deny", old?.deny),
      capabilities: all("capabilities"),
    });
    toast("Persona saved");
  };
  return (
    <DialogForm submit="Save" onSubmit={save}>
      {!old && <Field required name="name" label="Name" />}
      <Field
        name="roles"
        label="Roles"
        value={old?.roles.join(", ")}
        hint="PostgreSQL roles, separated by commas. Their members get the persona."
      />
      <div class="fields">
        <Field
          name="allow"
          label="Allow"
          value={old?.allow.join(", ") ?? "*"}
          hint="Connections; * matches any text."
        />
        <Field name="deny" label="Deny" value={old?.deny.join(", ")} hint="Wins over Allow." />
      </div>
      <fieldset>
        <legend>Capabilities</legend>
        {entriesOf(capabilities).map(([value, label]) => (
          <Checkbox
            key={value}
            name="capabilities"
            value={value}
            label={label}
            checked={old?.capabilities.includes(value)}
          />
        ))}
      </fieldset>
    </DialogForm>
  );
}

function Row({ persona }: { persona: Persona }) {
  const { name } = persona;
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>
        {persona.roles.join(", ")}{" "}
        {persona.lapsed_roles.map((role) => (
          <Badge key={role} tone="warn">
            {role} is gone
          </Badge>
        ))}
      </td>
      <td class="mono">{persona.allow.join(", ")}</td>
      <td class="mono">{persona.deny.join(", ")}</td>
      <td>
        <div class="row labels">
          {persona.capabilities.map((capability) => (
            <Badge key={capability}>{capability}</Badge>
          ))}
        </div>
      </td>
      <td class="actions">
        <RowActions
          of="persona"
          name={name}
          form={<PersonaForm old={persona} />}
          consequence="Its roles lose what it gave them, at once."
        />
      </td>
    </tr>
  );
}

export function Personas() {
  return (
    <div class="stack compact">
      <Toolbar description="Which roles reach which connections, and what they may do there.">
        <Button variant="primary" icon={Plus} onClick={() => openDialog("New persona", <PersonaForm />)}>
          New persona
        </Button>
      </Toolbar>
      <ViewRows
        of="personas"
        empty={
          <EmptyState icon={Users} title="No personas yet">
            A role without one sees nothing.
          </EmptyState>
        }
      >
        {(rows) => (
          <Table label="Personas" headings={["Name", "Roles", "Allow", "Deny", "Capabilities", ""]}>
            {rows.map((row) => (
              <Row key={row.name} persona={row} />
            ))}
          </Table>
        )}
      </ViewRows>
    </div>
  );
}
