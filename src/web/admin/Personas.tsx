import { Pencil, Plus, Trash2, Users } from "lucide-preact";
import { Problem, view } from "../api/client";
import { useView, write } from "../api/load";
import { splitList } from "../lib/format";
import { Await } from "../ui/Await";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { confirmThen, DialogForm, openDialog } from "../ui/Dialog";
import { Empty } from "../ui/Empty";
import { Checkbox, Field } from "../ui/Field";
import type { Values } from "../ui/Form";
import { Table } from "../ui/Table";
import { toast } from "../ui/Toasts";
import { Toolbar } from "./Toolbar";

type Persona = { name: string } & Record<"roles" | "lapsed_roles" | "allow" | "deny" | "capabilities", string[]>;

const capabilities = {
  curate: "Curate: write curation, definitions and pages",
  ingest: "Ingest: register tables, record calls and lineage",
  profile: "Profile: run profiles and checks, see profiled values",
  query: "Query: run read-only SQL",
  execute: "Execute: run any SQL",
  admin: "Admin: everything, on every connection",
};

function PersonaForm({ old }: { old?: Persona }) {
  const save = async ({ text, all }: Values) => {
    const name = old?.name ?? text("name");
    // A name may hold a comma, so a list that was left alone is not split again.
    const list = (key: "roles" | "allow" | "deny") =>
      text(key) === old?.[key].join(", ") ? old[key] : splitList(text(key));
    // Setting a persona replaces its namesake.
    if (!old && (await view("personas", { name }, 1)).rows.length > 0)
      throw new Problem(409, `The persona “${name}” exists already`);
    await write("set_persona", {
      name,
      roles: list("roles"),
      allow: list("allow"),
      deny: list("deny"),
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
        {Object.entries(capabilities).map(([value, label]) => (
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
  const drop = () =>
    confirmThen(`Drop “${name}”?`, "Its roles lose what it gave them, at once.", "Drop", () =>
      write("drop_persona", { name }),
    );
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
        <Button
          look="quiet"
          icon={Pencil}
          label={`Edit ${name}`}
          onClick={() => openDialog(`Edit “${name}”`, <PersonaForm old={persona} />)}
        />
        <Button look="quiet" icon={Trash2} label={`Drop ${name}`} onClick={drop} />
      </td>
    </tr>
  );
}

export function Personas() {
  return (
    <div class="stack close">
      <Toolbar says="Which roles reach which connections, and what they may do there.">
        <Button look="primary" icon={Plus} onClick={() => openDialog("New persona", <PersonaForm />)}>
          New persona
        </Button>
      </Toolbar>
      <Await loaded={useView<Persona>("personas")}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty icon={Users} title="No personas yet">
              A role without one sees nothing.
            </Empty>
          ) : (
            <Table label="Personas" headings={["Name", "Roles", "Allow", "Deny", "Capabilities", ""]}>
              {rows.map((row) => (
                <Row key={row.name} persona={row} />
              ))}
            </Table>
          )
        }
      </Await>
    </div>
  );
}
