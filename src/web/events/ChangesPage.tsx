// The Changes page: the event log, newest first, with its filters in the URL.

import { Activity, X } from "lucide-preact";
import { rpc } from "../api/client";
import { useLoad, useView } from "../api/load";
import { hrefWith, navigate, useParam } from "../lib/router";
import { AsyncContent } from "../ui/AsyncContent";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { Select } from "../ui/Field";
import { PageHeader } from "../ui/PageHeader";
import { RefLink } from "../ui/RefLink";
import { EventList } from "./EventList";

const PAGE_SIZE = 50;
const DAY_MS = 86_400_000;

/** Each value is a list of types of event, or of the words that they begin with. */
const KINDS = [
  { value: "", label: "Everything" },
  { value: "dataset,column,key", label: "Tables, columns and keys" },
  { value: "curation", label: "Edits" },
  { value: "incident,check,contract", label: "Incidents and checks" },
  { value: "scan,run", label: "Scans and pipeline runs" },
  { value: "access,insight", label: "Requests and insights" },
];
const PERIODS = [
  { value: "", label: "Any time" },
  { value: "1", label: "Last 24 hours" },
  { value: "7", label: "Last 7 days" },
  { value: "30", label: "Last 30 days" },
];

/** Changes a filter, and goes back to the newest events. */
const setFilter = (name: string, value: string | null) => navigate(hrefWith({ [name]: value, before: null }));

function Choice({ name, label, choices }: { name: string; label: string; choices: typeof KINDS }) {
  const value = useParam(name) ?? "";
  const isOffered = choices.some((choice) => choice.value === value);
  return (
    <Select
      key={value}
      name={name}
      label={label}
      value={value}
      choices={isOffered ? choices : [...choices, { value, label: value }]}
      onChange={(chosen) => setFilter(name, chosen)}
    />
  );
}

function Filters() {
  const under = useParam("under");
  const connections = (useView("connections").data ?? []).map(({ name }) => ({ value: name, label: name }));
  return (
    <div class="row event-filters" role="group" aria-label="Filters">
      <Choice name="type" label="Kind" choices={KINDS} />
      <Choice name="connection" label="Connection" choices={[{ value: "", label: "All" }, ...connections]} />
      <Choice name="days" label="When" choices={PERIODS} />
      <label class="check">
        <input
          type="checkbox"
          checked={useParam("breaking") === "true"}
          onChange={({ currentTarget }) => setFilter("breaking", currentTarget.checked ? "true" : null)}
        />
        Breaking only
      </label>
      {under && (
        <span class="row">
          Only <RefLink to={under} />
          <Button variant="quiet" icon={X} label="Show changes everywhere" onClick={() => setFilter("under", null)} />
        </span>
      )}
    </div>
  );
}

function Events() {
  const before = Number(useParam("before")) || undefined;
  const days = Number(useParam("days"));
  const filters = {
    types: useParam("type")?.split(","),
    under: useParam("under"),
    connection: useParam("connection"),
    breaking: useParam("breaking") === "true" || null,
  };
  // One more event than is shown tells whether there are older ones.
  const load = () =>
    rpc("events_before", {
      cursor: before,
      max_rows: PAGE_SIZE + 1,
      filters: { ...filters, since: days > 0 ? new Date(Date.now() - days * DAY_MS).toISOString() : null },
    });
  return (
    <AsyncContent loaded={useLoad(JSON.stringify(["events", before, days, filters]), load)}>
      {(events) => (
        <>
          {events.length > 0 ? (
            <EventList events={events.slice(0, PAGE_SIZE)} />
          ) : (
            <EmptyState icon={Activity} title="No changes to show">
              What scans find and what people edit appears here, if it matches the filters.
            </EmptyState>
          )}
          <nav class="row" aria-label="Pages of the list">
            {before && (
              <a class="button" href={hrefWith({ before: null })}>
                Newest
              </a>
            )}
            {events.length > PAGE_SIZE && (
              <a
                class="button"
                href={hrefWith({ before: String(events[PAGE_SIZE - 1]?.cursor) })}
                onClick={() => scrollTo(0, 0)}
              >
                Older
              </a>
            )}
          </nav>
        </>
      )}
    </AsyncContent>
  );
}

export function ChangesPage() {
  return (
    <>
      <PageHeader title="Changes">
        What has happened, newest first. A change is breaking if it removes, renames or narrows something that is in
        use.
      </PageHeader>
      <div class="stack compact">
        <Filters />
        <Events />
      </div>
    </>
  );
}
