// Generates the tables that the benchmarks use, which together are called the "estate".  A table is computed from
// its number alone, so the whole set never has to be in memory.

import { Random } from "./bench-random.mjs";

// The numbers of columns, used in rotation.  Most tables are narrow and a few are wide.  The mean is exactly 20.
const WIDTHS = [4, 26, 5, 18, 6, 50, 7, 16, 8, 22, 9, 15, 10, 100, 11, 14, 12, 34, 13, 20];

// Column types that are valid in both Trino and PostgreSQL.
const TYPES = ["bigint", "bigint", "integer", "varchar", "varchar", "varchar(255)", "varchar(32)", "boolean",
  "date", "decimal(18,2)", "timestamp(3)", "timestamp(6) with time zone"];

// The pgbench scripts, such as test/bench/fetch.sql, compute the same names and must agree with these.
export const CATALOG = "lake";
export const TABLES_IN_A_SCHEMA = 500;
export const schemaOf = (number) => `area_${Math.floor(number / TABLES_IN_A_SCHEMA)}`;

export function tableOf(number) {
  const random = new Random(number);
  return { schema: schemaOf(number), name: `table_${number}`, comment: random.percent(50) ? random.sentence() : null };
}

export function columnsOf(number) {
  const random = new Random(~number);
  const taken = new Set();
  const columns = [{ name: "id", type: "bigint", nullable: false, comment: null }];
  while (columns.length < WIDTHS[number % WIDTHS.length]) {
    columns.push({
      name: random.newName(taken),
      type: random.pick(TYPES),
      nullable: random.percent(80),
      comment: random.percent(20) ? random.sentence() : null,
    });
  }
  return columns;
}
