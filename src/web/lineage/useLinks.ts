// Loads the links of the expanded nodes and of the traced column, which the URL names.

import { useMemo } from "preact/hooks";
import { nullIfNotFound, rpc } from "../api/client";
import type { Lineage } from "../api/generated";
import { useLoad } from "../api/load";
import { withoutColumn } from "../lib/ref";
import { useUrl } from "../lib/router";
import { linksOf, tracedLinks, type Link } from "./links";

/** How many hops a traced column's values are followed. */
const PATH_HOPS = 10;
const NO_LINKS: Link[] = [];

/**
 * Fetches the lineage of each expanded node. "outside" lists those that no longer exist: the server's edges lead only
 * to cataloged entities, but one may have been purged since the edges were loaded.
 */
async function fetchExpanded(refs: string[]) {
  const found = await Promise.all(refs.map((ref) => rpc("fetch", { ref }).catch(nullIfNotFound)));
  const lineages = found.flatMap((entity) => (entity && "lineage" in entity ? entity.lineage : []));
  return {
    links: lineages.flatMap(linksOf),
    truncated: lineages.some(({ truncated }) => truncated),
    outside: refs.filter((_, index) => found[index] === null),
  };
}

/** Traces a column. "outside" lists the tables on its path that are not cataloged. */
async function trace(ref: string) {
  const [steps, impact] = await Promise.all([rpc("lineage", { ref, max_hops: PATH_HOPS }), rpc("impact", { ref })]);
  const dependents = [...impact.dependents, ...impact.unresolved];
  return {
    links: tracedLinks(steps, impact),
    truncated: impact.truncated || steps.some(({ truncated }) => truncated),
    outside: dependents.filter(({ cataloged }) => cataloged === false).map((one) => withoutColumn(one.ref)),
    hasMoreImpact: dependents.length > 0 || impact.blind_spots.length > 0,
  };
}

/** "lineages" are those of the entity that the page shows, and "column" is the reference of the traced column. */
export function useLinks(lineages: Lineage[], column?: string) {
  const { searchParams } = useUrl();
  const expanded = useMemo(
    () => ({ upstream: searchParams.getAll("upstream"), downstream: searchParams.getAll("downstream") }),
    [searchParams],
  );
  const opened = [...expanded.upstream, ...expanded.downstream];
  const expansions = useLoad(JSON.stringify(["around", opened]), () => fetchExpanded(opened), { keepPrevious: true });
  const path = useLoad(column ? `trace ${column}` : null, () => trace(column ?? ""));
  return {
    own: useMemo(() => lineages.flatMap(linksOf), [lineages]),
    expanded,
    fetched: expansions.data?.links ?? NO_LINKS,
    column,
    path,
    traced: path.data?.links ?? NO_LINKS,
    outside: new Set([...(expansions.data?.outside ?? []), ...(path.data?.outside ?? [])]),
    truncated: [...lineages, expansions.data, path.data].some((part) => part?.truncated),
    problem: expansions.problem ?? path.problem,
  };
}

export type LoadedLinks = ReturnType<typeof useLinks>;
