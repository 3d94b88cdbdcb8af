import { Trash2 } from "lucide-preact";
import { useCaller } from "../api/caller";
import type { InsightRow, MemoryRow, SuggestedChange } from "../api/generated";
import { write } from "../api/load";
import { toastWithUndo } from "../curation/curate";
import { toText, humanize } from "../lib/format";
import { refLabel } from "../lib/ref";
import { Badge, StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { confirmThen, DialogForm, openDialog } from "../ui/Dialog";
import { TextArea } from "../ui/Field";
import { Markdown } from "../ui/Markdown";
import { RefLink } from "../ui/RefLink";
import { Time } from "../ui/Time";
import { toast } from "../ui/Toasts";

/**
 * One suggested change. Unknown keys are shown too, because a reviewer must be shown everything that would be written.
 */
function Suggestion({ change: { change_type, ref, column, target, detail, ...rest } }: { change: SuggestedChange }) {
  const targetLabel = [typeof ref === "string" && refLabel(ref), column, target]
    .filter(Boolean)
    .map(toText)
    .join(" · ");
  return (
    <li>
      <p class="diff">
        <span class="muted">{humanize(change_type)}</span> {targetLabel && <code>{targetLabel}</code>}{" "}
        {detail != null && <ins>{toText(detail)}</ins>}
        {Object.entries(rest)
          .filter(([key]) => key !== "expected_version")
          .map(([key, value]) => `\n${humanize(key)}: ${toText(value)}`)}
      </p>
    </li>
  );
}

/** The buttons with which a reviewer approves, applies or rejects an insight. */
function ReviewButtons({ insight }: { insight: InsightRow }) {
  const changes = insight.suggested_changes;
  const review = async (decision: "approve" | "reject", note: string | null = null) => {
    await write("review", { insight: insight.ref, decision, note });
    toast(decision === "approve" ? "Approved" : "Rejected");
  };
  const apply = async () =>
    toastWithUndo(
      "Applied",
      await write("apply", { ref: insight.refs[0] ?? null, changes, options: { insight_ids: [insight.id] } }),
    );
  const askToReject = () =>
    openDialog(
      "Reject this insight",
      <DialogForm submit="Reject" onSubmit={(values) => review("reject", values.optional("note"))}>
        <TextArea name="note" label="A note for its author" rows={3} />
      </DialogForm>,
    );

  if (insight.status === "approved" && changes.length > 0)
    return (
      <div>
        <Button variant="primary" onClick={apply}>
          Apply
        </Button>
      </div>
    );
  if (insight.status !== "pending") return null;
  return (
    <div class="row">
      {changes.length > 0 && (
        <Button variant="primary" onClick={() => review("approve").then(apply)}>
          Approve and apply
        </Button>
      )}
      <Button onClick={() => review("approve")}>Approve</Button>
      <Button onClick={askToReject}>Reject</Button>
    </div>
  );
}

function DeleteInsight({ insight }: { insight: InsightRow }) {
  const ask = () =>
    confirmThen(
      "Delete this insight?",
      "It is removed for good, for its author too. Changes that were applied from it stay.",
      "Delete",
      async () => {
        await write("delete_insight", { insight: insight.ref });
        toast("Deleted");
      },
    );
  return <Button variant="quiet" icon={Trash2} label="Delete this insight" onClick={ask} />;
}

/** Shows an insight or a memory, with the buttons that the caller may use on it. */
export function InsightCard({ insight }: { insight: InsightRow | MemoryRow }) {
  const changes = insight.suggested_changes;
  const { admin } = useCaller();
  // A memory is never reviewed.
  const reviewable = "status" in insight ? insight : undefined;
  return (
    <article class="card stack compact" aria-label={refLabel(insight.ref)}>
      <header class="row">
        <div class="row grow">
          {insight.refs.map((ref) => (
            <RefLink key={ref} to={ref} />
          ))}
        </div>
        {insight.category && <Badge>{humanize(insight.category)}</Badge>}
        {reviewable && <StatusBadge value={reviewable.status} />}
        {reviewable && admin && <DeleteInsight insight={reviewable} />}
      </header>
      <Markdown text={insight.text} />
      {changes.length > 0 && (
        <ul class="suggestions" aria-label="Suggested changes">
          {changes.map((change, index) => (
            <Suggestion key={index} change={change} />
          ))}
        </ul>
      )}
      <small>
        {insight.author}, <Time at={insight.created_at} />
        {reviewable?.reviewed_by && ` · reviewed by ${reviewable.reviewed_by}`}
        {reviewable?.review_note && `: ${reviewable.review_note}`}
      </small>
      {reviewable?.may_review && <ReviewButtons insight={reviewable} />}
    </article>
  );
}
