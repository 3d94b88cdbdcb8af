import { Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { view } from "../api/client";
import type { DefinitionKind, DefinitionRow } from "../api/generated";
import { useLoad, useCapability } from "../api/load";
import { DEFINITIONS_STEP, useDefinitionSearch } from "../curation/definitionChoices";
import { groupBy } from "../lib/collections";
import { count, excerpt, hasText } from "../lib/format";
import { refHref } from "../lib/ref";
import { AsyncContent } from "../ui/AsyncContent";
import { StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { EntityIcon, iconOf } from "../ui/EntityIcon";
import { ShowMore } from "../ui/ExpandableList";
import { useFilter } from "../ui/filter";
import { PageHeader } from "../ui/PageHeader";
import { openDefinitionForm } from "./DefinitionForm";
import { kinds } from "./kinds";

/** Sorts the rows in tree order and adds their depth. A row whose parent is not among them is at the top level. */
function inTreeOrder(rows: DefinitionRow[]) {
  const refs = new Set(rows.map(({ ref }) => ref));
  const children = groupBy(rows, ({ parent }) => (parent !== null && refs.has(parent) ? parent : null));
  const below = (parent: string | null, depth: number): (DefinitionRow & { depth: number })[] =>
    (children.get(parent) ?? []).flatMap((row) => [{ ...row, depth }, ...below(row.ref, depth + 1)]);
  return below(null, 0);
}

/** A definition in the list. A search hit has no owners and no status. */
interface Entry extends Pick<DefinitionRow, "ref" | "name" | "description"> {
  entity: string;
  depth?: number;
  owners?: string[];
  status?: string | null;
}

function Entries({ entries, empty }: { entries: Entry[]; empty: VNode }) {
  if (entries.length === 0) return empty;
  return (
    <ul class="entries">
      {entries.map((entry) => (
        <li key={entry.ref} style={{ "--depth": Math.min(entry.depth ?? 0, 6) }}>
          <EntityIcon type={entry.entity} />
          <div class="grow">
            <a href={refHref(entry.ref)}>{entry.name}</a>
            <p class="muted clamp">{excerpt(entry.description)}</p>
          </div>
          <small class="wide-only">{entry.owners?.join(", ")}</small>
          {entry.status && <StatusBadge value={entry.status} />}
        </li>
      ))}
    </ul>
  );
}

interface TreeProps {
  listed: DefinitionKind[];
  rows: DefinitionRow[];
  /** Loads more rows. It is given only if there are more. */
  showMore?: () => void;
}

/** The filter works on the loaded rows if those are all that there are. Otherwise it searches. */
function DefinitionTree({ listed, rows, showMore }: TreeProps) {
  const filter = useFilter("Filter");
  const searched = showMore ? filter.text.trim() : "";
  const found = useDefinitionSearch(listed, searched);
  const matching = rows.filter((row) => hasText(filter.text, row.name, row.description, row.status, ...row.owners));
  return (
    <div class="stack compact">
      {filter.box}
      {searched ? (
        <AsyncContent loaded={found}>
          {({ results, total }) => (
            <>
              <Entries entries={results} empty={filter.noMatch} />
              {total > results.length && (
                <p class="muted">
                  These are the best {results.length} of {count(total)} matches.
                </p>
              )}
            </>
          )}
        </AsyncContent>
      ) : (
        <>
          <Entries entries={inTreeOrder(matching)} empty={filter.noMatch} />
          {showMore && (
            <>
              <p class="muted">These are the first by name. The filter searches them all.</p>
              <ShowMore onClick={showMore} />
            </>
          )}
        </>
      )}
    </div>
  );
}

/** The page that lists the definitions of one kind, such as the glossary or the domains. */
export function DefinitionList({ kind }: { kind: DefinitionKind }) {
  const { list, purpose, noun, parent = kind } = kinds[kind];
  const listed = [...new Set([parent, kind])];
  const editable = useCapability("curate");
  const [limit, setLimit] = useState(DEFINITIONS_STEP);
  const load = async () => {
    const lists = await Promise.all(listed.map((entity) => view("definitions", { entity, order: "name" }, limit)));
    return { rows: lists.flatMap(({ rows }) => rows), hasMore: lists.some(({ cursor }) => cursor !== null) };
  };
  const loaded = useLoad(`${limit} definitions of ${kind}`, load, { keepPrevious: true });
  const showMore = () => {
    setLimit(limit + DEFINITIONS_STEP);
  };
  const actions = listed.map((entity) => (
    <Button
      key={entity}
      icon={Plus}
      variant={entity === kind ? "primary" : undefined}
      onClick={() => openDefinitionForm(entity)}
    >
      New {kinds[entity].noun}
    </Button>
  ));
  return (
    <>
      <PageHeader title={list} actions={editable && actions}>
        {purpose}
      </PageHeader>
      <AsyncContent loaded={loaded}>
        {({ rows, hasMore }) =>
          rows.length > 0 ? (
            <DefinitionTree listed={listed} rows={rows} showMore={hasMore ? showMore : undefined} />
          ) : (
            <EmptyState icon={iconOf(kind)} title={`No ${noun}s yet`} />
          )
        }
      </AsyncContent>
    </>
  );
}
