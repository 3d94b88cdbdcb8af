// The result of checking a migration: the verdict, the blind spots, and the findings of each statement.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Result } from "../api/client";
import type { MigrationFinding, Verdict } from "../api/generated";
import { groupBy } from "../lib/collections";
import { humanize, plural } from "../lib/format";
import { Badge } from "../ui/Badge";
import { CopyButton } from "../ui/CopyButton";
import { ExpandableList } from "../ui/ExpandableList";
import { KeyValueList } from "../ui/KeyValueList";
import { Notice } from "../ui/Notice";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { BlindSpots, DependentTable } from "./Dependents";
import { ownerNames } from "./wording";

export type MigrationCheck = Result<"check_migration">;

const verdicts = {
  breaking: { tone: "bad", meaning: "The database would refuse it, or something would stop working." },
  unknown: {
    tone: "warn",
    meaning: "It is not known to be safe: something could not be read or seen, or may be harmed.",
  },
  safe: {
    tone: "good",
    meaning: "It harms nothing that the catalog knows. Statements that are not recorded are not known.",
  },
} as const satisfies Record<Verdict, object>;

const FIRST_STATEMENTS = 20;
const FIRST_DEPENDENTS = 5;

function Finding({ finding }: { finding: MigrationFinding }) {
  const { severity, action, ref, message, dependents, unresolved, withheld, data_products: products } = finding;
  const lists = Object.entries({ Dependents: dependents, "Possible dependents": unresolved });
  return (
    <div class="stack compact">
      <div class="row wrap">
        <Badge tone={verdicts[severity].tone}>{humanize(severity)}</Badge>
        <strong>{action === "unread" ? "Not read" : humanize(action)}</strong>
        {ref && <RefLink to={ref} />}
      </div>
      <p class="wrap">{message}</p>
      {lists
        .filter(([, listed]) => listed.length > 0)
        .map(([label, listed]) => (
          <div key={label} class="stack tight">
            <small>{label}</small>
            <DependentTable label={label} dependents={listed} initialCount={FIRST_DEPENDENTS} />
          </div>
        ))}
      <KeyValueList
        items={[
          ["Hidden from you", withheld > 0 && plural(withheld, "dependent")],
          ["Not listed", finding.truncated && "The search stopped at a limit, so there may be more dependents."],
          ["Owners to tell", severity !== "safe" && ownerNames(finding.owners).join(", ")],
          [
            "Data products",
            products.length > 0 &&
              products.map((product) => (
                <div key={product.ref}>
                  <RefLink to={product.ref} name={product.name} />
                </div>
              )),
          ],
        ]}
      />
    </div>
  );
}

function Statement({ findings }: { findings: MigrationFinding[] }) {
  const { statement, line, sql } = findings[0] as MigrationFinding;
  return (
    <article class="card stack compact" aria-label={`Statement ${statement}`}>
      <h3>
        Statement {statement} <small>line {line}</small>
      </h3>
      <pre class="code pre-wrap wrap">{sql}</pre>
      <ExpandableList items={findings} initialCount={FIRST_DEPENDENTS}>
        {(shown) => shown.map((finding, index) => <Finding key={index} finding={finding} />)}
      </ExpandableList>
    </article>
  );
}

function Statements({ title, statements }: { title: string; statements: MigrationFinding[][] }) {
  if (statements.length === 0) return null;
  return (
    <Section title={title} action={<span class="count">{statements.length}</span>}>
      <ExpandableList items={statements} initialCount={FIRST_STATEMENTS}>
        {(shown) => shown.map((findings) => <Statement key={findings[0]?.statement} findings={findings} />)}
      </ExpandableList>
    </Section>
  );
}

/** "isOutdated" says that the form has changed since the check. The findings then stay, but the verdict does not. */
export function MigrationReport({ check, isOutdated }: { check: MigrationCheck; isOutdated: boolean }) {
  const { tone, meaning } = verdicts[check.verdict];
  const top = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => top.current?.scrollIntoView({ block: "nearest" }), []);
  // The worst statements come first, so that a long migration does not hide them behind "Show more".
  const statements = groupBy(groupBy(check.findings, ({ statement }) => statement).values(), (findings) =>
    Object.keys(verdicts).find((verdict) => findings.some(({ severity }) => severity === verdict)),
  );
  return (
    <>
      <div ref={top} class="stack compact">
        {isOutdated ? (
          <Notice title="The migration has changed since it was checked">
            The findings below are those of the earlier check. Check it again.
          </Notice>
        ) : (
          <Notice alert tone={tone} title={`Verdict: ${check.verdict}`}>
            {meaning}
          </Notice>
        )}
        <BlindSpots sentences={check.blind_spots} />
        <div class="row">
          <span class="muted grow">
            {plural(check.statements, "statement")}, {plural(check.findings.length, "finding")}
          </span>
          {!isOutdated && <CopyButton text={check.report} label="Copy report" />}
        </div>
      </div>
      <Statements title="Breaking statements" statements={statements.get("breaking") ?? []} />
      <Statements title="Statements that may do harm" statements={statements.get("unknown") ?? []} />
      <Statements title="Safe changes" statements={statements.get("safe") ?? []} />
    </>
  );
}
