// Prints the benchmarks' generated datasets (see bench-tables.mjs) as SQL, in one of three forms.
//
//   node bench-estate.mjs register COUNT   calls of catalog_register, 1,000 datasets in each
//   node bench-estate.mjs stage COUNT      the same batches as rows of the table staged_batch
//   node bench-estate.mjs create COUNT     real tables, with keys and comments

import { once } from "node:events";

import { CATALOG, TABLES_IN_A_SCHEMA, columnsOf, schemaOf, tableOf } from "./bench-tables.mjs";

const BATCH_SIZE = 1000;

function batchFrom(first) {
  return JSON.stringify(
    Array.from({ length: BATCH_SIZE }, (_, offset) => {
      const { schema, name, comment } = tableOf(first + offset);
      return { path: [CATALOG, schema, name], type: "table", comment, columns: columnsOf(first + offset) };
    }),
  );
}

// Returns the SQL that creates a table.  Every second table has a foreign key to the one before it.
function definitionOf(number) {
  const { schema, name, comment } = tableOf(number);
  const table = `${schema}.${name}`;
  const columns = columnsOf(number);
  const parts = columns.map((column) => `${column.name} ${column.type}${column.nullable ? "" : " NOT NULL"}`);

  parts.push("PRIMARY KEY (id)");
  if (number % 2 === 1) parts.push(`FOREIGN KEY (id) REFERENCES ${schema}.${tableOf(number - 1).name}`);
  return [
    `CREATE TABLE ${table} (${parts.join(", ")});`,
    ...(comment ? [`COMMENT ON TABLE ${table} IS '${comment}';`] : []),
    ...columns.filter((c) => c.comment).map((c) => `COMMENT ON COLUMN ${table}.${c.name} IS '${c.comment}';`),
  ].join("\n");
}

function schemaFrom(first) {
  const tables = Array.from({ length: TABLES_IN_A_SCHEMA }, (_, offset) => definitionOf(first + offset));
  return `BEGIN;\nCREATE SCHEMA ${schemaOf(first)};\n${tables.join("\n")}\nCOMMIT;`;
}

const FORMS = {
  register: [BATCH_SIZE, (first) => `SELECT catalog_register('estate', '${batchFrom(first)}');`],
  stage: [BATCH_SIZE, (first) => `INSERT INTO staged_batch VALUES (${first}, '${batchFrom(first)}');`],
  create: [TABLES_IN_A_SCHEMA, schemaFrom],
};

const [step, statementFrom] = FORMS[process.argv[2]];
for (let first = 0; first < Number(process.argv[3]); first += step) {
  if (!process.stdout.write(`${statementFrom(first)}\n`)) await once(process.stdout, "drain");
}
