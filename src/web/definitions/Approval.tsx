import type { GlossaryTerm } from "../api/generated";
import { words } from "../lib/format";
import { Button } from "../ui/Button";
import { Time } from "../ui/Time";
import { redefine } from "./define";

const steps = ["draft", "review", "approved", "deprecated"];

// The usual moves from each step, the likeliest first.
const moves: Record<string, [label: string, status: string][]> = {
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

export function Approval({ term, editable }: { term: GlossaryTerm; editable: boolean }) {
  const status = term.status ?? "draft";
  const isOpen = steps.indexOf(status) < 2;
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
              {words(step)}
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
          moves[status]?.map(([label, next], index) => (
            <Button
              key={label}
              look={isOpen && index === 0 ? "primary" : undefined}
              onClick={() => redefine(term, `The status is now ${next}`, () => ({ status: next }))}
            >
              {label}
            </Button>
          ))}
      </div>
    </section>
  );
}
