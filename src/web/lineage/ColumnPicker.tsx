import type { DatasetColumn } from "../api/generated";
import { setParams, useParam } from "../lib/router";

/** Returns the column that the URL names, and a list to choose another. "none" is the text of the choice of no column. */
export function useColumnPicker(columns: DatasetColumn[], label: string, none: string) {
  const wanted = useParam("column");
  const column = columns.find(({ name }) => name === wanted);
  const picker = columns.length > 0 && (
    <label class="row">
      <span class="muted">{label}</span>
      <select
        value={column?.name ?? ""}
        onChange={(event) => setParams({ column: event.currentTarget.value, page: null, around: null })}
      >
        <option value="">{none}</option>
        {columns.map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
  return { column, picker };
}
