// The lineage as a table, with one row for each link.

import { Trash2, X } from "lucide-preact";
import { useRef } from "preact/hooks";
import { humanize, plural } from "../lib/format";
import { refLabel, withoutColumn } from "../lib/ref";
import { setParams, useParam } from "../lib/router";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ProblemNotice } from "../ui/Notice";
import { usePagination } from "../ui/Pager";
import { Table } from "../ui/Table";
import { removeEdge, useCorrectable } from "./corrections";
import { directions, farEnd, keyOf, matchesFilter, merged, nearEnd, originNames, useNames } from "./links";
import type { Link } from "./links";
import { ListedEntity, useDatasetStates } from "./states";
import type { LoadedLinks } from "./useLinks";

const PAGE_SIZE = 50;

interface Props {
  links: LoadedLinks;
  filter: string;
}

/** Returns the links of one node in one direction, which a group in the graph stands for, if the URL asks for them. */
function useHub({ own, fetched, traced }: LoadedLinks) {
  const ref = useParam("around");
  const wanted = useParam("direction");
  const direction = directions.find((way) => way === wanted);
  if (!ref || !direction) return null;
  const links = merged([...own, ...fetched, ...traced])
    .filter((link) => withoutColumn(nearEnd(link, direction)) === ref)
    .map((link) => ({ ...link, direction }));
  return { ref, direction, links };
}

/** Of the links that impact analysis gave, only one from a column that is used indirectly is an edge of its own. */
const isRemovable = ({ origins, use, from }: Link) =>
  origins.length > 0 || (use === "indirect" && from !== withoutColumn(from));

export function ListView({ links, filter }: Props) {
  const hub = useHub(links);
  // An edge of a cycle lies in both directions, and is listed in the one where it is nearer.
  const nearestFirst = [...links.own].sort((a, b) => a.hops - b.hops);
  const all = hub?.links ?? (links.column ? links.traced : merged(nearestFirst));
  const found = all
    .filter((link) => matchesFilter(filter, farEnd(link)))
    .sort((a, b) => directions.indexOf(a.direction) - directions.indexOf(b.direction) || a.hops - b.hops);
  const { shown, pager } = usePagination(found, PAGE_SIZE);
  const { stateOf, problem } = useDatasetStates(shown.map((link) => farEnd(link)));
  const correctable = useCorrectable(shown.map(({ to }) => withoutColumn(to)));
  const mayRemove = (link: Link) => isRemovable(link) && correctable.includes(withoutColumn(link.to));
  const hasButtons = shown.some(mayRemove);
  // The button goes with its row, so the focus moves to the line above the table.
  const heading = useRef<HTMLSpanElement>(null);
  const remove = async (link: Link) => {
    await removeEdge(link);
    heading.current?.focus({ preventScroll: true });
  };
  return (
    <div class="stack compact" data-paged>
      <div class="row muted">
        <span ref={heading} role="status" tabIndex={-1}>
          {plural(found.length, "edge")}
          {filter && ` matching “${filter}”`}
          {hub ? `, directly ${hub.direction} of ${refLabel(hub.ref)}` : !links.column && ", within three hops"}
        </span>
        {hub && (
          <Button variant="quiet" icon={X} onClick={() => setParams({ around: null, direction: null, page: null })}>
            List all
          </Button>
        )}
      </div>
      {problem && <ProblemNotice problem={problem} />}
      {shown.length > 0 && (
        <Table label="Edges" headings={["Name", "Direction", "Edge", "Recorded from", ...(hasButtons ? [""] : [])]}>
          {shown.map((link) => {
            const ref = farEnd(link);
            const isOutside = links.outside.has(withoutColumn(ref));
            return (
              <tr key={keyOf(link)}>
                <th scope="row">
                  <ListedEntity of={ref} state={stateOf(ref)} tab="lineage" isOutside={isOutside} />
                </th>
                <td class="nowrap">
                  {humanize(link.direction)} {!hub && <small>{plural(link.hops, "hop")}</small>}
                </td>
                <td class="wrap">
                  <span class="muted">{link.direction === "upstream" ? "feeds" : "from"}</span>{" "}
                  {refLabel(nearEnd(link))}{" "}
                  {link.use && link.use !== "value" && <Badge tone="warn">{useNames[link.use]}</Badge>}
                </td>
                <td class="muted">{originNames(link.origins) || "impact analysis"}</td>
                {hasButtons && (
                  <td class="actions">
                    {mayRemove(link) && (
                      <Button
                        variant="quiet"
                        icon={Trash2}
                        label={`Remove the edge from ${refLabel(link.from)} to ${refLabel(link.to)}`}
                        onClick={() => remove(link)}
                      />
                    )}
                  </td>
                )}
              </tr>
            );
          })}
        </Table>
      )}
      {pager}
    </div>
  );
}
