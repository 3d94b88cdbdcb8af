import type { GlossaryTerm } from "../api/generated";
import { humanize } from "../lib/format";
import { Button } from "../ui/Button";
import { Time } from "../ui/Time";
import { updateDefinition } from "./define";

const steps = ["draft", "review", "approved", "deprecated"];

/** The buttons offered in each status, and the status that each sets. The most likely one comes first. */
const transitions: Record<string, [label: string, status: string][]> = {
  draft: [["Send for review", "review"]],
  review: [
    ["Approve", "approved"],
    ["Back to draft", "draft"],
  ],
  approved: [
    ["Reopen", "review"],
    ["Deprecate", "deprecated"],
  ],
  deprecated: [["Back to draft", "draft"]],
};

/** Shows a glossary term's approval status, with buttons that change it. */
export function Approval({ term, editable }: { term: GlossaryTerm; editable: boolean }) {
  const status = term.status ?? "draft";
  const awaitsApproval = steps.indexOf(status) < 2;
  return (
    <section class="card row" aria-label="Approval">
      <div class="stack tight grow">
        <ol class="steps">
          {steps.map((step, index) => (
            <li
              key={step}
              class={index < steps.indexOf(status) ? "done" : ""}
              aria-current={step === status ? "step" : undefined}
            >
              {humanize(step)}
            </li>
          ))}
        </ol>
        {term.status_changed_at && (
          <small>
            Set by {term.status_changed_by}, <Time at={term.status_changed_at} />
          </small>
        )}
      </div>
      <div class="row">
        {editable &&
          transitions[status]?.map(([label, next], index) => (
            <Button
              key={label}
              variant={awaitsApproval && index === 0 ? "primary" : undefined}
              onClick={() => updateDefinition(term, `The status is now ${next}`, () => ({ status: next }))}
            >
              {label}
            </Button>
          ))}
      </div>
    </section>
  );
}
