// Admin > Notifiers: lists, adds, tests and drops notifiers, and shows their deliveries.

import { Plus, Send, Trash2 } from "lucide-preact";
import { Problem } from "../api/client";
import type { Delivery, Notifier } from "../api/generated";
import { write } from "../api/load";
import { count, humanize, toText } from "../lib/format";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { confirmThen, openDialog } from "../ui/Dialog";
import { EmptyState } from "../ui/EmptyState";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { toast } from "../ui/Toasts";
import { ViewRows } from "../ui/ViewRows";
import { FORMATS, NotifierForm, SUBJECTS } from "./NotifierForm";
import { Toolbar } from "./Toolbar";

const POLL_MS = 3000;

/** The server counts no more waiting events than this. */
const MOST_PENDING = 10000;

async function testNotifier(name: string) {
  const { ok, error } = await write("test_notifier", { name });
  if (!ok) throw new Problem(502, error ?? "The test failed");
  toast("The test message was accepted");
}

/** Says in words which events a notifier posts. */
function Selection({ notifier: { options, role } }: { notifier: Notifier }) {
  const { types, under, connection, breaking } = options;
  const subjects = [types ?? []].flat().map(toText);
  return (
    <>
      {subjects.map((type) => SUBJECTS[type] ?? humanize(type.replace(/[.]\*?/, " "))).join(", ") || "All changes"}
      {typeof breaking === "boolean" && (breaking ? ", if breaking" : ", if not breaking")}
      {typeof connection === "string" && `, on ${connection}`}
      {typeof under === "string" && (
        <>
          , within <RefLink to={under} />
        </>
      )}{" "}
      <span class="muted nowrap">as {role}</span>
    </>
  );
}

function Status({ notifier: { status, role, last_error, retry_at } }: { notifier: Notifier }) {
  if (status === "ok") return <Badge tone="good">OK</Badge>;
  const reasons = {
    lapsed: `The role “${role}” was dropped or renamed.`,
    gone: "The receiver says that it is gone. A successful test starts it again.",
    failing: last_error,
  };
  return (
    <div class="stack tight">
      <div class="row">
        <Badge tone="bad">{status === "failing" ? "Failing" : "Stopped"}</Badge>
        {status === "failing" && retry_at && (
          <span class="muted nowrap">
            Next try: <Time at={retry_at} />
          </span>
        )}
      </div>
      <p class="sentence bad-text">{reasons[status]}</p>
    </div>
  );
}

function NotifierRow({ notifier }: { notifier: Notifier }) {
  const { name, format, pending, last_success_at } = notifier;
  const drop = () =>
    confirmThen(
      `Drop “${name}”?`,
      "Its address and its deliveries are deleted, and the changes that wait are not posted.",
      "Drop",
      () => write("drop_notifier", { name }),
    );
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>
        <Status notifier={notifier} />
      </td>
      <td>{FORMATS[format]}</td>
      <td class="wrap">
        <Selection notifier={notifier} />
      </td>
      <td class="right nowrap">{count(pending) + (pending < MOST_PENDING ? "" : "+")}</td>
      <td class="muted nowrap">{last_success_at ? <Time at={last_success_at} /> : "Never"}</td>
      <td class="actions">
        <Button variant="quiet" label={`Test ${name}`} onClick={() => testNotifier(name)}>
          Test
        </Button>
        <Button variant="quiet" icon={Trash2} label={`Drop ${name}`} onClick={drop} />
      </td>
    </tr>
  );
}

function DeliveryRow({ delivery: { notifier, at, attempt, error } }: { delivery: Delivery }) {
  return (
    <tr>
      <th scope="row">{notifier}</th>
      <td class="muted nowrap">
        <Time at={at} />
      </td>
      <td class="right">{count(attempt)}</td>
      <td>{error === null ? <Badge tone="good">Delivered</Badge> : <p class="sentence bad-text">{error}</p>}</td>
    </tr>
  );
}

function Deliveries() {
  return (
    <Section title="Deliveries">
      <ViewRows
        of="deliveries"
        filter={{ order: "id.desc" }}
        step={20}
        poll={() => POLL_MS}
        empty={<p class="muted">Nothing has been posted yet.</p>}
      >
        {(rows) => (
          <Table label="Deliveries" headings={["Notifier", "When", "#Attempt", "Outcome"]}>
            {rows.map((row) => (
              <DeliveryRow key={row.id} delivery={row} />
            ))}
          </Table>
        )}
      </ViewRows>
    </Section>
  );
}

export function Notifiers() {
  return (
    <div class="stack compact">
      <Toolbar description="A notifier posts the catalog’s changes to a Slack channel or to a webhook.">
        <Button variant="primary" icon={Plus} onClick={() => openDialog("New notifier", <NotifierForm />)}>
          New notifier
        </Button>
      </Toolbar>
      <ViewRows of="notifiers" poll={() => POLL_MS} empty={<EmptyState icon={Send} title="No notifiers yet" />}>
        {(rows) => (
          <div class="stack">
            <Table label="Notifiers" headings={["Name", "Status", "Kind", "Posts", "#Waiting", "Last delivery", ""]}>
              {rows.map((row) => (
                <NotifierRow key={row.name} notifier={row} />
              ))}
            </Table>
            <Deliveries />
          </div>
        )}
      </ViewRows>
    </div>
  );
}
