// The service levels and quality checks of a data product.

import { Play } from "lucide-preact";
import type { DataProduct, ServiceLevel } from "../api/generated";
import { useCapability, write } from "../api/load";
import { ListSection } from "../definitions/ListSection";
import { duration, percent, humanize } from "../lib/format";
import { Badge, StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Field, Select } from "../ui/Field";
import { Section } from "../ui/Section";
import { toast } from "../ui/Toasts";
import { CheckResult } from "./CheckResult";

interface Props {
  product: DataProduct;
  editable: boolean;
}

const severities = ["critical", "high", "medium", "low", "info"].map((value) => ({ value, label: humanize(value) }));

function ServiceLevelCard({ name, level: { target, actual, met } }: { name: string; level: ServiceLevel }) {
  return (
    <li class="card stack tight">
      <div class="row">
        <small class="grow">{humanize(name)}</small>
        {target !== null && (met === null ? <Badge>Unknown</Badge> : <StatusBadge value={met ? "met" : "missed"} />)}
      </div>
      <strong>{actual === null ? "–" : name === "freshness" ? duration(actual) : percent(actual)}</strong>
      <small>{target === null ? "No target" : `Target ${target}`}</small>
    </li>
  );
}

async function runChecks(ref: string) {
  const { status, checks } = await write("run_checks", {
    ref,
  });
  const error = checks.find((check) => check.error)?.error;
  toast(
    error
      ? `A check could not run: ${error}`
      : status === "passed"
        ? "All checks passed"
        : status === "failed"
          ? "A check failed"
          : "There was nothing to check",
  );
}

const checksOf = ({ quality_checks, health }: DataProduct) =>
  quality_checks.map((check) => ({
    name: check.rule,
    value: check,
    content: <CheckResult check={health.checks.find(({ rule }) => rule === check.rule) ?? check} />,
  }));

function Checks({ product, editable }: Props) {
  return (
    <ListSection
      title="Checks"
      layout="cards"
      definition={product}
      list="quality_checks"
      entriesOf={checksOf}
      editable={editable}
      emptyText="No rule is checked yet."
      noun="Check"
      addition={({ text }) => ({ rule: text("rule"), severity: text("severity") })}
    >
      <Field
        required
        name="rule"
        label="Rule"
        placeholder="orders.amount > 0"
        hint="What must be true of each row of one asset."
      />
      <Select
        name="severity"
        label="Severity"
        value="medium"
        choices={severities}
        hint="A critical rule raises an incident when it fails."
      />
    </ListSection>
  );
}

export function ProductHealth({ product, editable }: Props) {
  const mayProfile = useCapability("profile", product.ref);
  const levels = Object.entries(product.health.sla).sort(([a], [b]) => a.localeCompare(b));
  return (
    <>
      <Section
        title="Service levels"
        action={
          mayProfile && (
            <div class="grow right">
              <Button icon={Play} onClick={() => runChecks(product.ref)}>
                Run checks
              </Button>
            </div>
          )
        }
      >
        <ul class="service-levels">
          {levels.map(([name, level]) => (
            <ServiceLevelCard key={name} name={name} level={level} />
          ))}
        </ul>
      </Section>
      <Checks product={product} editable={editable && mayProfile === true} />
    </>
  );
}
