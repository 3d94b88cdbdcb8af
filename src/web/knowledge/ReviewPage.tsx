// The Review page: insights and access requests, filtered by status.

import { Lightbulb } from "lucide-preact";
import { Requests } from "../access/Requests";
import { humanize } from "../lib/format";
import { hrefWith, useParam } from "../lib/router";
import { EmptyState } from "../ui/EmptyState";
import { ViewRows } from "../ui/ViewRows";
import { PageHeader } from "../ui/PageHeader";
import { TabLinks, Tabs } from "../ui/Tabs";
import { InsightCard } from "./InsightCard";

function Insights({ status }: { status: string }) {
  return (
    <ViewRows
      of="insights"
      filter={{ status, order: "id.desc" }}
      step={25}
      empty={
        <EmptyState icon={Lightbulb} title={`No ${status} insights`}>
          Insights come from readers, agents and profiles.
        </EmptyState>
      }
    >
      {(rows) => rows.map((insight) => <InsightCard key={insight.id} insight={insight} />)}
    </ViewRows>
  );
}

function Queue({ of }: { of: "insights" | "requests" }) {
  const statuses = ["pending", "approved", ...(of === "insights" ? ["applied"] : []), "rejected"];
  const wanted = useParam("status");
  const status = statuses.find((known) => known === wanted) ?? "pending";
  return (
    <div class="stack compact">
      <TabLinks
        variant="segmented"
        label="Status"
        links={statuses.map((value) => ({
          label: humanize(value),
          href: hrefWith({ status: value }),
          current: value === status,
        }))}
      />
      {of === "insights" ? <Insights key={status} status={status} /> : <Requests key={status} filter={{ status }} />}
    </div>
  );
}

export function ReviewPage() {
  return (
    <>
      <PageHeader
        title="Review"
        actions={
          <a class="button" href="/migration">
            Check a migration
          </a>
        }
      >
        What waits for your decision, and what you have asked of others.
      </PageHeader>
      <Tabs
        tabs={[
          { id: "insights", label: "Insights", content: <Queue of="insights" /> },
          { id: "requests", label: "Access requests", content: <Queue of="requests" /> },
        ]}
      />
    </>
  );
}
