// Loads and shows what a reference does not say about a dataset: its class, its type and whether it was removed.

import { view } from "../api/client";
import type { AllDatasetRow, BrowseRow } from "../api/generated";
import { useLoad } from "../api/load";
import { humanize } from "../lib/format";
import { parseRef, refHref, refLabel, refLocation, withoutColumn } from "../lib/ref";
import { Badge, StatusBadge } from "../ui/Badge";
import { EntityIcon } from "../ui/EntityIcon";

/** The server takes 64 parameters and 48 KiB of headers in a request, and a proxy often only 8 KB. */
const BATCH_REFS = 50;
const BATCH_CHARACTERS = 7000;

function inBatches(refs: string[]) {
  const batches: string[][] = [];
  let room = 0;
  for (const ref of refs) {
    const size = Math.max(new URLSearchParams({ ref }).toString().length, BATCH_CHARACTERS / BATCH_REFS);
    if (size > room) {
      batches.push([]);
      room = BATCH_CHARACTERS;
    }
    batches.at(-1)?.push(ref);
    room -= size;
  }
  return batches;
}

/** Loads the datasets of these references. stateOf() gives undefined for anything else, and until they have loaded. */
export function useDatasetStates(refs: string[]) {
  const datasets = [...new Set(refs.map(withoutColumn))].filter((ref) => parseRef(ref).entity === "dataset").sort();
  const load = async () => {
    const pages = await Promise.all(inBatches(datasets).map((ref) => view("all_datasets", { ref })));
    return new Map(pages.flatMap(({ rows }) => rows.map((row) => [row.ref, row])));
  };
  const { data, problem } = useLoad(JSON.stringify(["states", datasets]), load, { keepPrevious: true });
  return { problem, stateOf: (ref: string) => data?.get(withoutColumn(ref)) };
}

/** Browsing calls a view a table too. This returns a function that gives a row's own type, once that has loaded. */
export function useTableTypes(rows: BrowseRow[]) {
  const { stateOf } = useDatasetStates(rows.flatMap(({ level, ref }) => (level === "table" && ref ? [ref] : [])));
  return ({ level, ref }: BrowseRow) => stateOf(ref ?? "")?.type ?? level;
}

interface Props {
  of: string;
  state?: AllDatasetRow;
}

/** Returns what to call a dataset, such as "View" or "Dashboard". */
export const typeName = (state: AllDatasetRow) =>
  humanize(["data", "routine"].includes(state.class) ? state.type : state.class);

export function StateIcon({ of, state }: Props) {
  const { entity } = parseRef(of);
  return entity === "dataset" && state ? (
    <EntityIcon type={state.type} datasetClass={state.class} />
  ) : (
    <EntityIcon type={entity} />
  );
}

interface ListedProps extends Props {
  /** The tab that its link opens. */
  tab: string;
  isOutside?: boolean;
  /** Whether it was removed, if that is known without its state. */
  removed?: boolean;
}

/** An entity in a list, with its whole name, its type and its location. One that is not cataloged is not a link. */
export function ListedEntity({ of, state, tab, isOutside, removed = state?.removed }: ListedProps) {
  return (
    <div class="stack tight wrap">
      <div class="row labels">
        {isOutside ? (
          refLabel(of)
        ) : (
          <a class="ref" href={refHref(of, { tab })} title={of}>
            <StateIcon of={of} state={state} />
            {refLabel(of)}
          </a>
        )}
        {removed && <StatusBadge value="removed" />}
        {isOutside && <Badge>Outside the catalog</Badge>}
      </div>
      <small>
        {state && `${parseRef(of).entity === "column" ? "Column" : typeName(state)} · `}
        {refLocation(of)}
      </small>
    </div>
  );
}
