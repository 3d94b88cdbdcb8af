// The Impact tab: what would break if a dataset or one of its columns were dropped, and whom to tell.

import { Download } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Dataset, Dependent } from "../api/generated";
import { useRpc } from "../api/load";
import { saveFile } from "../lib/download";
import { count, hasText, plural } from "../lib/format";
import { refLabel, refLocation } from "../lib/ref";
import { href } from "../lib/router";
import { useColumnPicker } from "../lineage/ColumnPicker";
import { AsyncContent } from "../ui/AsyncContent";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { ExpandableList } from "../ui/ExpandableList";
import { useFilter } from "../ui/filter";
import { Notice } from "../ui/Notice";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { Time } from "../ui/Time";
import { BlindSpots, DependentTable } from "./Dependents";
import { impactAsCsv, impactAsText } from "./exports";
import { objectName, ownerNames, summarize, viaName, type Impact } from "./wording";

const FIRST_ROWS = 50;

function SideList({ title, empty, items }: { title: string; empty: string; items: ComponentChildren[] }) {
  return (
    <Section title={title}>
      {items.length === 0 && <p class="muted">{empty}</p>}
      <ExpandableList items={items} initialCount={10}>
        {(shown) => (
          <ul class="stack tight wrap">
            {shown.map((item, index) => (
              <li key={index}>{item}</li>
            ))}
          </ul>
        )}
      </ExpandableList>
    </Section>
  );
}

function WhomToTell({ impact }: { impact: Impact }) {
  const owners = ownerNames(impact.owners).map((id) => (
    <a key={id} class="plain" href={href("/", { owner: id })}>
      {id}
    </a>
  ));
  const products = impact.data_products.map(({ ref, name, owners }) => (
    <>
      <RefLink to={ref} name={name} /> <small>{ownerNames(owners).join(", ")}</small>
    </>
  ));
  const readers = impact.recent_readers.map(({ reader, reads, last_read_at }) => (
    <>
      {reader}{" "}
      <small>
        {plural(reads, "read")}, <Time at={last_read_at} />
      </small>
    </>
  ));
  return (
    <div class="aspects">
      <SideList title="Owners to tell" empty="No owner is recorded" items={owners} />
      <SideList title="Data products" empty="None is known to be affected" items={products} />
      <SideList title="Readers in the last 30 days" empty="No read is recorded" items={readers} />
      {impact.also_dropped.length > 0 && (
        <SideList title="Dropped with it" empty="" items={impact.also_dropped.map(objectName)} />
      )}
    </div>
  );
}

const matches = (filter: string, dependent: Dependent) =>
  hasText(
    filter,
    refLabel(dependent.ref),
    refLocation(dependent.ref),
    viaName(dependent),
    ...ownerNames(dependent.owners),
  );

function Report({ impact }: { impact: Impact }) {
  const { tone, title, detail } = summarize(impact);
  const filter = useFilter("Filter dependents");
  const lists = Object.entries({ Dependents: impact.dependents, "Possible dependents": impact.unresolved }).filter(
    ([, all]) => all.length > 0,
  );
  return (
    <div class="split">
      <div class="stack">
        <div class="stack compact wrap" role="status" aria-label="Summary">
          <Notice tone={tone} title={title}>
            {detail}
          </Notice>
          <BlindSpots sentences={impact.blind_spots} />
        </div>
        {lists.map(([label, all], index) => {
          const found = all.filter((dependent) => matches(filter.text, dependent));
          const action = (
            <>
              <span class="count">{count(all.length)}</span>
              {index === 0 && filter.box}
            </>
          );
          return (
            <Section key={label} title={label} action={action}>
              {found.length === 0 ? (
                filter.noMatch
              ) : (
                <DependentTable label={label} dependents={found} initialCount={FIRST_ROWS} />
              )}
            </Section>
          );
        })}
      </div>
      <WhomToTell impact={impact} />
    </div>
  );
}

/** Returns the address of the page that checks a migration, with the dataset's database and schema as the defaults. */
const migrationHref = ({ connection, path }: Dataset) =>
  href("/migration", { connection, catalog: path.at(-3), schema: path.at(-2) });

/** "hasSql" says whether a migration can change the dataset. */
export function ImpactTab({ dataset, hasSql }: { dataset: Dataset; hasSql: boolean }) {
  const { column, picker } = useColumnPicker(dataset.columns, "Impact of dropping", `All of ${dataset.name}`);
  const loaded = useRpc("impact", { ref: column?.ref ?? dataset.ref });
  const impact = loaded.data;
  return (
    <div class="stack compact">
      <div class="row">
        <div class="row grow">{picker}</div>
        {hasSql && (
          <a class="button" href={migrationHref(dataset)}>
            Check a migration
          </a>
        )}
        {impact && (
          <>
            <CopyButton text={impactAsText(impact)} label="Copy" />
            <Button
              icon={Download}
              label="Download as CSV"
              onClick={() => saveFile(`impact of ${refLabel(impact.ref)}.csv`, impactAsCsv(impact))}
            >
              CSV
            </Button>
          </>
        )}
      </div>
      <AsyncContent loaded={{ ...loaded, data: impact }}>{(found) => <Report impact={found} />}</AsyncContent>
    </div>
  );
}
