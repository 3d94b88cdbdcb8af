import { Inbox } from "lucide-preact";
import type { Filter } from "../api/client";
import type { AccessRequest } from "../api/generated";
import { write } from "../api/load";
import { StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { EmptyState } from "../ui/EmptyState";
import { ViewRows } from "../ui/ViewRows";
import { RefLink } from "../ui/RefLink";
import { Time } from "../ui/Time";
import { toast } from "../ui/Toasts";

function RequestCard({ request }: { request: AccessRequest }) {
  const decide = async (approve: boolean) => {
    await write("decide_access", { request_id: request.id, approve });
    toast(approve ? "Access granted" : "Request rejected");
  };
  return (
    <article class="card row" aria-label={`Request of ${request.requester}`}>
      <div class="stack tight grow">
        <p>
          <strong>{request.requester}</strong> asks to {request.level} <RefLink to={request.ref} />
        </p>
        <p class="pre-wrap">{request.reason}</p>
        <small>
          <Time at={request.requested_at} />
          {request.decided_by && ` · decided by ${request.decided_by}`}
        </small>
      </div>
      {request.status === "pending" && request.can_decide ? (
        <div class="row">
          <Button variant="primary" onClick={() => decide(true)}>
            Approve
          </Button>
          <Button onClick={() => decide(false)}>Reject</Button>
        </div>
      ) : (
        <StatusBadge value={request.status} />
      )}
    </article>
  );
}

/** Lists the caller's own access requests, and those that the caller may decide. */
export function Requests({ filter }: { filter: Filter<"access_requests"> }) {
  return (
    <ViewRows
      of="access_requests"
      filter={{ ...filter, order: "id.desc" }}
      step={50}
      empty={<EmptyState icon={Inbox} title="No requests" />}
    >
      {(rows) => rows.map((request) => <RequestCard key={request.id} request={request} />)}
    </ViewRows>
  );
}
