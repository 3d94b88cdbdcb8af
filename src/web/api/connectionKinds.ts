// The kinds of connection, and the fields that the form offers for each.
// The server checks them, and options not listed here are left alone.

interface Option {
  name: string;
  label: string;
  hint?: string;
  placeholder?: string;
  long?: boolean;
}

interface Kind {
  label: string;
  options: Option[];
  secrets: Option[];
}

const password = { name: "password", label: "Password" };
const token = { name: "token", label: "Token" };
const document = { name: "document", label: "Or the document itself", long: true };

export const connectionKinds: Record<string, Kind> = {
  postgres: {
    label: "PostgreSQL",
    options: [
      {
        name: "conninfo",
        label: "Connection string",
        placeholder: "host=db.example.com dbname=shop user=reader",
        hint: "Leave it empty to read this database.",
      },
    ],
    secrets: [password],
  },
  trino: {
    label: "Trino",
    options: [
      { name: "url", label: "Address", placeholder: "https://trino.example.com" },
      { name: "user", label: "User" },
      { name: "catalog", label: "Default catalog" },
      { name: "schema", label: "Default schema" },
    ],
    secrets: [password, token],
  },
  api: { label: "OpenAPI", options: [{ name: "url", label: "Address of the document" }, document], secrets: [token] },
  graphql: {
    label: "GraphQL",
    options: [{ name: "url", label: "Endpoint" }, { name: "sdl_url", label: "Or the address of the schema" }, document],
    secrets: [token],
  },
  registered: { label: "Registered", options: [], secrets: [] },
  webhook: { label: "Webhook", options: [], secrets: [] },
};

export const isScanned = ({ kind }: { kind: string }) => kind !== "registered" && kind !== "webhook";
export const canBeProfiled = ({ kind }: { kind: string }) => kind === "postgres" || kind === "trino";
