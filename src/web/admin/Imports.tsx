// Admin > Catalog > Import: lists the imports with their progress or report, and starts new ones.

import { Import } from "lucide-preact";
import type { ImportRun } from "../api/generated";
import { isInProgress } from "../api/predicates";
import { Badge, StatusBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { CancelJob } from "../ui/CancelJob";
import { openDialog } from "../ui/Dialog";
import { EmptyState } from "../ui/EmptyState";
import { ViewRows } from "../ui/ViewRows";
import { Notice } from "../ui/Notice";
import { Progress } from "../ui/Progress";
import { Time } from "../ui/Time";
import { ImportForm } from "./ImportForm";
import { ImportReport } from "./ImportReport";
import { ImportRollback } from "./ImportRollback";
import { Toolbar } from "./Toolbar";

function RunCard({ run }: { run: ImportRun }) {
  return (
    <article class="card stack compact" aria-label={`Import ${run.id}`}>
      <header class="row">
        <h2 class="wrap">{run.url ?? (run.source === "dbt" ? "A dbt manifest" : "Import")}</h2>
        <StatusBadge value={run.status} />
        {run.dry_run && <Badge>Dry run</Badge>}
        <small class="grow right">
          {run.started_by}
          {run.started_at && (
            <>
              , <Time at={run.started_at} />
            </>
          )}
        </small>
        {run.report && <ImportRollback id={run.id} changesets={run.report.changesets} />}
      </header>
      {isInProgress(run) && (
        <div class="row">
          <div class="grow">
            <Progress label="Importing" done={run.done} total={run.total} />
          </div>
          <CancelJob id={run.id} what="the import" />
        </div>
      )}
      {run.error && <Notice tone="bad" title={<span class="sentence">{run.error}</span>} />}
      {run.report && <ImportReport report={run.report} />}
    </article>
  );
}

export function Imports() {
  return (
    <div class="stack compact">
      <Toolbar description="Carry a DataHub's curation, definitions and lineage over. Scan the connections first.">
        <Button variant="primary" icon={Import} onClick={() => openDialog("Import from DataHub", <ImportForm />)}>
          Import from DataHub
        </Button>
      </Toolbar>
      <ViewRows
        of="imports"
        filter={{ order: "id.desc" }}
        step={5}
        poll={(rows) => (rows.some(isInProgress) ? 700 : null)}
        empty={
          <EmptyState icon={Import} title="Nothing has been imported">
            Each import will be listed here with its report.
          </EmptyState>
        }
      >
        {(rows) => rows.map((run) => <RunCard key={run.id} run={run} />)}
      </ViewRows>
    </div>
  );
}
