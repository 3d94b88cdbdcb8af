// The page on which a migration is pasted and checked. Nothing of it is run, or stored on the server.

import { Database } from "lucide-preact";
import { useState } from "preact/hooks";
import { useCaller } from "../api/caller";
import { rpc, view } from "../api/client";
import { loadSourceKinds } from "../api/connectionKinds";
import { useLoad } from "../api/load";
import { setParams, useUrl } from "../lib/router";
import { readStorage, writeStorage } from "../lib/storage";
import { AsyncContent } from "../ui/AsyncContent";
import { EmptyState } from "../ui/EmptyState";
import { Field, Select, TextArea } from "../ui/Field";
import { Form } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { MigrationReport, type MigrationCheck } from "./MigrationReport";

/** Returns the names of the connections that have SQL, in the order of their kinds, which puts databases first. */
async function loadSqlConnections() {
  const [kinds, { rows }] = await Promise.all([loadSourceKinds(), view("connections", { order: "name" })]);
  return kinds
    .filter(({ dialect }) => dialect !== null)
    .flatMap(({ kind }) => rows.filter((connection) => connection.kind === kind).map(({ name }) => name));
}

/** The migration's text, which is kept for each role until the browser tab is closed. It is too long for the URL. */
function useDraft() {
  const key = `migration.${useCaller().role}`;
  const [text, setText] = useState(() => readStorage(key, "sessionStorage") ?? "");
  const save = (typed: string) => {
    setText(typed);
    writeStorage(key, typed, "sessionStorage");
  };
  return [text, save] as const;
}

function Checker({ connections }: { connections: string[] }) {
  const { searchParams } = useUrl();
  const [sql, setSql] = useDraft();
  const [checked, setChecked] = useState<{ asked: string; check: MigrationCheck }>();
  const connection = connections.find((name) => name === searchParams.get("connection")) ?? connections[0] ?? "";
  const [catalog, schema] = ["catalog", "schema"].map((name) => searchParams.get(name)?.trim() || null);
  const args = { connection, sql, options: { catalog, schema } };
  const asked = JSON.stringify(args);

  const check = async () => {
    setChecked(undefined);
    setChecked({ asked, check: await rpc("check_migration", args) });
  };
  const inUrl = (name: string) => ({ name, onChange: (value: string) => setParams({ [name]: value }) });
  return (
    <div class="stack">
      <Form submit="Check" onSubmit={check}>
        <div class="fields">
          <Select
            {...inUrl("connection")}
            label="Connection"
            value={connection}
            choices={connections.map((name) => ({ value: name, label: name }))}
          />
          <Field {...inUrl("catalog")} label="Default database" value={catalog} placeholder="The connection's" />
          <Field {...inUrl("schema")} label="Default schema" value={schema} placeholder="The connection's" />
        </div>
        <TextArea
          required
          code
          name="sql"
          label="Migration"
          rows={10}
          value={sql}
          onChange={setSql}
          placeholder="ALTER TABLE sales.orders DROP COLUMN status;"
        />
      </Form>
      {checked && <MigrationReport check={checked.check} isOutdated={checked.asked !== asked} />}
    </div>
  );
}

export function MigrationPage() {
  return (
    <>
      <PageHeader title="Check a migration">Paste its SQL to learn what it would break. Nothing is run.</PageHeader>
      <AsyncContent loaded={useLoad("sql connections", loadSqlConnections)}>
        {(connections) =>
          connections.length > 0 ? (
            <Checker connections={connections} />
          ) : (
            <EmptyState icon={Database} title="You may see no connection to a database" />
          )
        }
      </AsyncContent>
    </>
  );
}
