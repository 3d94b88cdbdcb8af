import { ChevronRight } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { BrowseRow } from "../api/generated";
import { useRpc } from "../api/load";
import { isSpace } from "../api/predicates";
import { count } from "../lib/format";
import { parseRef, refHref } from "../lib/ref";
import { href, useParam } from "../lib/router";
import { Await } from "../ui/Await";
import { EntityIcon } from "../ui/EntityIcon";
import { Growing } from "../ui/Growing";

/** A trail is a connection and the parts of a path in it. */
function Entry({ row, trail, alone }: { row: BrowseRow; trail: string[]; alone: boolean }) {
  const shown = useParam("ref");
  const { connection, path } = parseRef(shown ?? "");
  const leadsToShown = trail.every((part, depth) => part === [connection, ...path][depth]);
  const [isOpen, setOpen] = useState(leadsToShown || alone);
  useEffect(() => {
    if (leadsToShown) setOpen(true);
  }, [leadsToShown]);

  const isLeaf = !isSpace(row);
  return (
    <li>
      <div class="tree-row">
        {isLeaf ? (
          <EntityIcon type={row.level} />
        ) : (
          <button
            type="button"
            aria-label={`Contents of ${row.name}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            <ChevronRight />
          </button>
        )}
        <a
          class="clip"
          title={row.name}
          href={row.ref ? refHref(row.ref) : href("/", { connection: row.name })}
          aria-current={row.ref !== null && row.ref === shown ? "page" : undefined}
          onClick={() => setOpen(true)}
        >
          {row.name}
        </a>
        {!isLeaf && <small>{count(row.dataset_count ?? 0)}</small>}
      </div>
      {isOpen && !isLeaf && <Level trail={trail} />}
    </li>
  );
}

function Level({ trail }: { trail: string[] }) {
  const [connection, ...path] = trail;
  const loaded = useRpc("browse", { connection, path });
  return (
    <Await loaded={loaded}>
      {(all) => {
        const rows = all.filter(({ level }) => level !== "column");
        if (rows.length === 0) return <p class="muted tree-note">{connection ? "No datasets" : "No connections"}</p>;
        return (
          <Growing items={rows} step={100}>
            {(shown) => (
              <ul>
                {shown.map((row) => (
                  <Entry key={row.ref ?? row.name} row={row} trail={[...trail, row.name]} alone={rows.length === 1} />
                ))}
              </ul>
            )}
          </Growing>
        );
      }}
    </Await>
  );
}

export function BrowseTree() {
  return (
    <nav class="tree" aria-label="Browse">
      <h2>Browse</h2>
      <Level trail={[]} />
    </nav>
  );
}
