// The inbox on the home page: its unread events, or all of them.

import { CheckCheck, Inbox as InboxIcon } from "lucide-preact";
import type { InboxEvent } from "../api/generated";
import { write } from "../api/load";
import { EventList } from "../events/EventList";
import { hrefWith, useParam } from "../lib/router";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { Notice } from "../ui/Notice";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { TabLinks } from "../ui/Tabs";
import { ViewRows } from "../ui/ViewRows";
import { POLL_MS, useUnread } from "./unread";

function Reason({ event: { why, watch, subject } }: { event: InboxEvent }) {
  if (why === "to_decide") return <a href="/review?tab=requests">Waits for your decision</a>;
  if (why === "to_review") return <a href="/review">Waits for your review</a>;
  if (watch === null) return <>Your request</>;
  if (why === "watched" && watch === subject) return <>You watch it</>;
  return (
    <>
      {why === "upstream" ? "Feeds" : "You watch"} <RefLink to={watch} />
    </>
  );
}

/** Marking stops at the newest event that is shown, so that one which arrived since then stays unread. */
function Events({ rows, marksUnread }: { rows: InboxEvent[]; marksUnread: boolean }) {
  const newest = rows[0];
  return (
    <>
      {newest && !newest.read && (
        <div class="row">
          <Button icon={CheckCheck} onClick={() => write("mark_read", { cursor: newest.cursor })}>
            Mark all as read
          </Button>
        </div>
      )}
      <EventList
        events={rows}
        note={(event) => (
          <>
            {marksUnread && !event.read && <Badge tone="info">Unread</Badge>}
            <div>
              <small class="muted">
                <Reason event={event} />
              </small>
            </div>
          </>
        )}
      />
    </>
  );
}

export function Inbox() {
  const showsAll = useParam("show") === "all";
  const choice = (
    <TabLinks
      variant="segmented"
      label="Show"
      links={[
        { label: "Unread", href: hrefWith({ show: null }), current: !showsAll },
        { label: "All", href: hrefWith({ show: "all" }), current: showsAll },
      ]}
    />
  );
  return (
    <Section title="Inbox" action={choice}>
      {useUnread()?.incomplete && (
        <Notice tone="warn" title="Some changes are missing here">
          Your watches cover too many datasets. Watch less, or leave out what feeds them.
        </Notice>
      )}
      <ViewRows
        key={showsAll}
        of="inbox"
        filter={{ order: "cursor.desc", ...(!showsAll && { read: "false" }) }}
        step={15}
        poll={() => POLL_MS}
        empty={
          <EmptyState icon={InboxIcon} title={showsAll ? "Your inbox is empty" : "Nothing unread"}>
            Changes to what you watch arrive here, and so does whatever waits for your decision.
          </EmptyState>
        }
      >
        {(rows) => <Events rows={rows} marksUnread={showsAll} />}
      </ViewRows>
    </Section>
  );
}
