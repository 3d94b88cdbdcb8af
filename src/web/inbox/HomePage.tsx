// The home page: the inbox, what the user watches, and the latest changes of the whole catalog.

import { Pencil } from "lucide-preact";
import type { Watch } from "../api/generated";
import { useRpc } from "../api/load";
import { EventList } from "../events/EventList";
import { AsyncContent } from "../ui/AsyncContent";
import { Button } from "../ui/Button";
import { PageHeader } from "../ui/PageHeader";
import { RefLink, useRefName } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { ViewRows } from "../ui/ViewRows";
import { Inbox } from "./Inbox";
import { topicsOf } from "./topics";
import { openWatchDialog } from "./WatchDialog";

function WatchRow({ watch }: { watch: Watch }) {
  const name = useRefName(watch.ref);
  const limits = watch.types === null ? [] : topicsOf(watch.types).map(({ label }) => label);
  return (
    <li class="watch">
      <div>
        <RefLink to={watch.ref} name={name} />
        <small class="muted">{[...limits, ...(watch.upstream ? ["With what feeds it"] : [])].join(" · ")}</small>
      </div>
      <Button
        variant="quiet"
        icon={Pencil}
        label={`Change the watch on ${name}`}
        onClick={() => openWatchDialog(watch.ref, name, watch)}
      />
    </li>
  );
}

function Watches() {
  return (
    <Section title="You watch">
      <ViewRows
        of="watches"
        step={20}
        empty={<p class="muted">Nothing yet. Choose Watch on a dataset, a schema or a data product.</p>}
      >
        {(rows) => (
          <ul>
            {rows.map((watch) => (
              <WatchRow key={watch.ref} watch={watch} />
            ))}
          </ul>
        )}
      </ViewRows>
    </Section>
  );
}

function RecentChanges() {
  const events = useRpc("events_before", { max_rows: 8 });
  return (
    <Section title="Recent changes" action={<a href="/changes">All changes</a>}>
      <AsyncContent loaded={events}>
        {(rows) => (rows.length > 0 ? <EventList events={rows} /> : <p class="muted">Nothing has changed yet.</p>)}
      </AsyncContent>
    </Section>
  );
}

export function HomePage() {
  return (
    <>
      <PageHeader title="Home" />
      <div class="split">
        <div class="stack">
          <Inbox />
          <RecentChanges />
        </div>
        <Watches />
      </div>
    </>
  );
}
