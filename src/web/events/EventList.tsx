import type { ComponentChildren } from "preact";
import type { CatalogEvent } from "../api/generated";
import { Badge } from "../ui/Badge";
import { Time } from "../ui/Time";
import { EventSentence } from "./EventSentence";

type ListedEvent = Omit<CatalogEvent, "connection" | "subject"> & Partial<CatalogEvent>;

interface Props<Row> {
  events: Row[];
  label?: string;
  /** Returns what to show after an event's sentence. */
  note?: (event: Row) => ComponentChildren;
}

/** A list of events, each with its time. */
export function EventList<Row extends ListedEvent>({ events, label = "Changes", note }: Props<Row>) {
  return (
    <ul class="events" aria-label={label}>
      {events.map((event) => (
        <li key={event.cursor}>
          <div>
            <EventSentence event={event} /> {event.breaking && <Badge tone="bad">Breaking</Badge>} {note?.(event)}
          </div>
          <span class="muted">
            {event.ref !== null && event.connection && `${event.connection} · `}
            <Time at={event.at} />
          </span>
        </li>
      ))}
    </ul>
  );
}
