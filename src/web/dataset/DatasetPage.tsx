import { ExternalLink, Lightbulb } from "lucide-preact";
import { AccessTab } from "../access/AccessTab";
import { RequestAccess } from "../access/RequestAccess";
import { hasAbility, sourceKind } from "../api/connectionKinds";
import type { Dataset, SourceKind } from "../api/generated";
import { ContextDocuments } from "../curation/ContextDocuments";
import type { Subject } from "../curation/curate";
import { DataAspects } from "../curation/DataAspects";
import { Description } from "../curation/Description";
import { History } from "../curation/History";
import { Incidents, OpenIncidents } from "../curation/Incidents";
import { Queries } from "../curation/Queries";
import { Members } from "../definitions/Members";
import { WatchButton } from "../inbox/WatchButton";
import { openInsightForm } from "../knowledge/InsightForm";
import { ChangesLink } from "../events/ChangesLink";
import { bytes, percent, plural, humanize } from "../lib/format";
import { LazyLineage } from "../lineage/LazyLineage";
import { Badge, StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Breadcrumbs } from "../ui/Breadcrumbs";
import { lazy } from "../ui/lazy";
import { PageHeader } from "../ui/PageHeader";
import { Tabs } from "../ui/Tabs";
import { Columns } from "./Columns";
import { DatasetNotices } from "./DatasetNotices";
import { Pipeline } from "./Pipeline";
import { SchemaHistory } from "./SchemaHistory";
import { Parameters, Structure } from "./Structure";

const ImpactTab = lazy(async () => (await import("../impact/ImpactTab")).ImpactTab);
const ProfileTab = lazy(async () => (await import("../profile/ProfileTab")).ProfileTab);

/** Returns the line under the title: kind, row count, size, usage and quality, as far as they are known. */
function summary({ structure, popularity, quality, kind }: Dataset, kinds: SourceKind[]) {
  return [
    sourceKind(kinds, kind).label,
    structure.row_count !== null && `about ${plural(structure.row_count, "row")}`,
    structure.size_bytes !== null && `estimated at ${bytes(structure.size_bytes)}`,
    popularity && `${plural(popularity, "query", "queries")} in 30 days`,
    quality?.score != null && `quality\u00a0${percent(quality.score)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Whether to show columns and their history. Data always has them, and another class only if it declares some. */
const hasColumns = (dataset: Dataset) => dataset.class === "data" || dataset.columns.length > 0;

function Overview({ dataset, subject }: { dataset: Dataset; subject: Subject }) {
  return (
    <div class="split">
      <div class="stack">
        <Description subject={subject} comment={dataset.comment} />
        {dataset.class === "pipeline" && <Pipeline dataset={dataset} />}
        {dataset.structure.parameters ? (
          <Parameters parameters={dataset.structure.parameters} />
        ) : (
          hasColumns(dataset) && <Columns dataset={dataset} editable={subject.editable} />
        )}
        <Structure dataset={dataset} />
        <ContextDocuments subject={subject} />
        <Incidents subject={subject} />
      </div>
      <div class="aspects">
        <DataAspects subject={subject} />
        <Members of={dataset.ref} title="Named in" />
      </div>
    </div>
  );
}

export function DatasetPage({
  dataset,
  kinds,
  editable,
}: {
  dataset: Dataset;
  kinds: SourceKind[];
  editable: boolean;
}) {
  const { ref, aspects } = dataset;
  const subject = { ref, aspects, editable };
  const isData = dataset.class === "data";
  const hasSql =
    (isData || dataset.class === "routine") && kinds.some(({ kind, dialect }) => kind === dataset.kind && dialect);
  const badges = (
    <>
      {!isData && dataset.class !== dataset.type && <Badge>{humanize(dataset.class)}</Badge>}
      <Badge>{humanize(dataset.type)}</Badge>
      {aspects.classification && <StatusBadge value={aspects.classification.value} />}
      {dataset.removed && <StatusBadge value="removed" />}
    </>
  );
  const actions = (
    <>
      {dataset.url && /^https?:\/\//i.test(dataset.url) && (
        <a class="button" href={dataset.url} target="_blank" rel="noopener noreferrer">
          <ExternalLink />
          Open
        </a>
      )}
      {!editable && !dataset.removed && (
        <Button icon={Lightbulb} onClick={() => openInsightForm(dataset)}>
          Suggest
        </Button>
      )}
      {!dataset.removed && <RequestAccess target={ref} />}
      <ChangesLink under={ref} />
      <WatchButton target={ref} name={dataset.name} />
      <CopyButton text={ref} label="Copy reference" />
    </>
  );
  return (
    <>
      <PageHeader title={dataset.name} breadcrumbs={<Breadcrumbs of={ref} />} badges={badges} actions={actions}>
        {summary(dataset, kinds)}
      </PageHeader>
      <DatasetNotices dataset={dataset} editable={editable} />
      <OpenIncidents subject={subject} />
      <Tabs
        tabs={[
          { id: "overview", label: "Overview", content: <Overview dataset={dataset} subject={subject} /> },
          {
            id: "lineage",
            label: "Lineage",
            content: (
              <LazyLineage
                root={ref}
                lineages={[dataset.lineage, dataset.job_lineage ?? []].flat()}
                columns={dataset.columns}
                editable={editable}
              />
            ),
          },
          { id: "impact", label: "Impact", content: <ImpactTab dataset={dataset} hasSql={hasSql} /> },
          isData &&
            hasAbility(kinds, dataset, "profile") && {
              id: "profile",
              label: "Profile",
              content: <ProfileTab dataset={dataset} />,
            },
          isData && {
            id: "queries",
            label: "Queries",
            count: aspects.curated_queries?.value.length,
            content: <Queries subject={subject} />,
          },
          hasColumns(dataset) && { id: "schema", label: "Schema history", content: <SchemaHistory of={ref} /> },
          { id: "history", label: "Edits", content: <History subject={subject} /> },
          { id: "access", label: "Access", content: <AccessTab target={ref} /> },
        ]}
      />
    </>
  );
}
