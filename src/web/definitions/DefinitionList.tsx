import { Plus } from "lucide-preact";
import { view } from "../api/client";
import type { DefinitionKind, DefinitionRow } from "../api/generated";
import { useLoad, useCapability } from "../api/load";
import { groupBy } from "../lib/collections";
import { excerpt, hasText } from "../lib/format";
import { refHref } from "../lib/ref";
import { AsyncContent } from "../ui/AsyncContent";
import { StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { EntityIcon, iconOf } from "../ui/EntityIcon";
import { useFilter } from "../ui/filter";
import { PageHeader } from "../ui/PageHeader";
import { usePagination } from "../ui/Pager";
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

function DefinitionTree({ rows }: { rows: DefinitionRow[] }) {
  const filter = useFilter("Filter");
  const { shown, pager } = usePagination(
    inTreeOrder(rows.filter((row) => hasText(filter.text, row.name, row.description, row.status, ...row.owners))),
    100,
  );
  return (
    <div class="stack compact" data-paged>
      {filter.box}
      {shown.length === 0 ? (
        filter.noMatch
      ) : (
        <ul class="entries">
          {shown.map((row) => (
            <li key={row.ref} style={{ "--depth": Math.min(row.depth, 6) }}>
              <EntityIcon type={row.entity} />
              <div class="grow">
                <a href={refHref(row.ref)}>{row.name}</a>
                <p class="muted clamp">{excerpt(row.description)}</p>
              </div>
              <small class="wide-only">{row.owners.join(", ")}</small>
              {row.status && <StatusBadge value={row.status} />}
            </li>
          ))}
        </ul>
      )}
      {pager}
    </div>
  );
}

/** The page that lists all definitions of one kind, such as the glossary or the domains. */
export function DefinitionList({ kind }: { kind: DefinitionKind }) {
  const { list, purpose, noun, parent = kind } = kinds[kind];
  const listed = [...new Set([parent, kind])];
  const editable = useCapability("curate");
  const loaded = useLoad(`definitions of ${kind}`, async () =>
    (await Promise.all(listed.map((entity) => view("definitions", { entity, order: "name" })))).flatMap(
      ({ rows }) => rows,
    ),
  );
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
        {(rows) =>
          rows.length > 0 ? (
            <DefinitionTree rows={rows} />
          ) : (
            <EmptyState icon={iconOf(kind)} title={`No ${noun}s yet`} />
          )
        }
      </AsyncContent>
    </>
  );
}
